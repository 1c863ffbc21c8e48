//! The baseline file: a CSV with a row for its format, a row a parameter, and a row a point and metric.
//!
//! It holds no path, date, build or point number, so a row changes only when what it says does. It is checked
//! whole when opened, and after that read a point at a time.
//!
//! Format 1 has the columns up to `first_values`, with too few batches to judge noise by. It names a row of a table
//! of points by all its cells, where format 2 uses the row's label.

use std::fs::File;
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use csv::{Position, StringRecord};

use super::coverage::Turnover;
use super::profile::Profile;
use crate::context::Context;
use crate::error::{Diagnostic, Error, Result};
use crate::results::{Results, Table};
use crate::stats::Stats;
use crate::stats::difference::Sample;
use crate::study::naming;
use crate::study::pairing::{self, Labels, Namer, UnpairedPoints};
use crate::study::parameters::Parameters;
use crate::text::{one_line, shorten};
use crate::{cell, files, number};

const COLUMNS: [&str; 14] = [
    "kind",
    "point",
    "name",
    "value",
    "missing_share",
    "min",
    "min_seed",
    "max",
    "max_seed",
    "batches",
    "first_values",
    "matches",
    "sd",
    "missing_batches",
];

/// The places of [`COLUMNS`].
#[derive(Clone, Copy)]
enum Column {
    Kind,
    Point,
    Name,
    Value,
    MissingShare,
    Min,
    MinSeed,
    Max,
    MaxSeed,
    Batches,
    FirstValues,
    Matches,
    Sd,
    MissingBatches,
}

/// The second row of every format is `format,,balance-sim baseline,N`.
const SIGNATURE: &str = "balance-sim baseline";

#[derive(Clone, Copy, PartialEq)]
enum Format {
    First,
    Second,
}

pub(crate) struct Baseline {
    pub parameters: Parameters,
    /// Every point has a row for each of these, in this order.
    pub(super) metrics: Vec<String>,
    format: Format,
    /// Each point that has not been taken yet, with the byte offset of its first row.
    points: UnpairedPoints,
    path: PathBuf,
    csv: csv::Reader<File>,
}

/// A row of the file. Most say what a metric was at a point.
#[derive(Clone, Default)]
pub(super) struct BaselineRow(StringRecord);

impl BaselineRow {
    fn text(&self, column: Column) -> &str {
        cell::original(self.0.get(column as usize).unwrap_or_default())
    }

    fn number(&self, column: Column) -> f64 {
        self.text(column).parse().unwrap_or(f64::NAN)
    }

    /// The numbers of a cell that lists several. A dash is NaN.
    fn numbers(&self, column: Column) -> impl Iterator<Item = f64> {
        self.text(column).split_ascii_whitespace().map(|text| text.parse().unwrap_or(f64::NAN))
    }

    pub fn mean(&self) -> f64 {
        self.number(Column::Value)
    }

    pub fn missing_share(&self) -> f64 {
        self.number(Column::MissingShare)
    }

    /// The values behind the mean, or the matches behind the missing share.
    pub fn sample(&self, of_missing: bool) -> Sample {
        let (matches, missing_share) = (self.number(Column::Matches), self.missing_share());
        if of_missing {
            return Sample::of_share(missing_share, matches as u64);
        }
        Sample { n: (matches * (1.0 - missing_share)).round() as u64, mean: self.mean(), sd: self.number(Column::Sd) }
    }

    /// The least and greatest values, with their seeds.
    pub fn extremes(&self) -> impl Iterator<Item = (f64, u64)> {
        let columns = [(Column::Min, Column::MinSeed), (Column::Max, Column::MaxSeed)];
        columns.into_iter().filter_map(|(value, seed)| Some((self.number(value), self.text(seed).parse().ok()?)))
    }

    /// What [`Profile::deviations`] gave when the baseline was written. The cell is as [`write_deviations`] writes it.
    pub fn deviations(&self, of_missing: bool) -> Vec<f64> {
        let mut numbers = self.numbers(if of_missing { Column::MissingBatches } else { Column::Batches });
        let unit = numbers.next().unwrap_or_default();
        numbers.map(|multiple| multiple * unit).collect()
    }

    pub fn first_values(&self) -> impl Iterator<Item = f64> {
        self.numbers(Column::FirstValues)
    }

    /// Whether every number that decides a verdict is there. Damage must not pass for noise.
    fn has_sound_numbers(&self, format: Format) -> bool {
        let is_number_or_empty = |column| self.number(column).is_finite() || self.text(column).is_empty();
        let has_share = (0.0..=1.0).contains(&self.missing_share());
        if format == Format::First {
            return has_share && is_number_or_empty(Column::Value);
        }
        let Ok(matches) = self.text(Column::Matches).parse::<u32>() else { return false };
        let has_sd = self.number(Column::Sd) >= 0.0 || self.sample(false).n < 2;
        let lists = [Column::Batches, Column::MissingBatches];
        (has_share || matches == 0)
            && has_sd
            && is_number_or_empty(Column::Value)
            && lists.into_iter().all(|list| self.numbers(list).all(f64::is_finite))
    }
}

impl Format {
    /// The format of the baseline at `path`, if there is a file. Any other file there is an error.
    fn of(path: &Path) -> Result<Option<Self>> {
        let mut head = Vec::new();
        match File::open(path).and_then(|file| file.take(1024).read_to_end(&mut head)) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            Ok(0) if path.is_file() => return Ok(None),
            read => read.map_err(Error::reading(path))?,
        };
        let second = reader(&*head).into_records().nth(1).and_then(Result::ok).map(BaselineRow);
        let signature = second.filter(|row| row.text(Column::Name) == SIGNATURE);
        let why = match signature.as_ref().map(|row| row.text(Column::Value)) {
            Some("1") => return Ok(Some(Self::First)),
            Some("2") => return Ok(Some(Self::Second)),
            Some(format) => format!("has format {format:?}, and this version reads 1 and 2: upgrade the tool"),
            None => "is not a baseline, and is left as it is".into(),
        };
        Err(Error::input(format!("{} {why}", path.display())))
    }

    fn columns(self) -> usize {
        if self == Self::First { Column::FirstValues as usize + 1 } else { COLUMNS.len() }
    }
}

impl Baseline {
    /// Refuses to write a baseline over any file that is not one.
    pub fn refuse_other_file(path: &Path) -> Result<()> {
        Format::of(path).map(drop)
    }

    /// Opens a baseline and checks every row. `remedy` says how to write it afresh.
    pub fn open(path: &Path, remedy: &str) -> Result<Self> {
        let refuse = |message: String| Error::from(Diagnostic::new(message).help(remedy.to_owned()));
        let format = Format::of(path)?.ok_or_else(|| refuse(format!("there is no baseline at {}", path.display())))?;
        let mut csv = reader(File::open(path).map_err(Error::reading(path))?);
        let (mut contents, mut row, mut line) = (Contents::default(), BaselineRow::default(), 0);
        let damaged =
            |line: u64, why: &str| refuse(format!("{}:{line}: the baseline is damaged: {why}", path.display()));
        while csv.read_record(&mut row.0).map_err(|why| Error::reading(path)(why.into()))? {
            line += 1;
            // The first two rows are the header and the format.
            if line > 2 {
                contents.add(&row, format).map_err(|why| damaged(line, why))?;
            }
        }
        if contents.points.is_empty() || contents.rows_of_point != contents.metrics.len() {
            return Err(damaged(line, "it ends too soon"));
        }
        let Contents { parameters, metrics, points, .. } = contents;
        Ok(Self { parameters, metrics, format, points: UnpairedPoints::new(points), path: path.into(), csv })
    }

    /// Whether it holds enough to tell a change from seed noise.
    pub(super) fn holds_noise(&self) -> bool {
        self.format == Format::Second
    }

    /// Names today's points as this baseline would have.
    pub(super) fn namer(&self, results: &Results) -> Result<Namer> {
        let labels = if self.format == Format::First { Labels::default() } else { Labels::of(results)? };
        Ok(Namer::new(&results.sweep, |_| true, labels))
    }

    /// The rows of the point that has this name, if there is one that has not been taken yet.
    pub(super) fn take_point(&mut self, name: &str) -> Result<Option<Vec<BaselineRow>>> {
        self.points.take(pairing::key(name)).map(|offset| self.read_at(offset)).transpose()
    }

    /// Adds the points that were never taken to those that went.
    pub(super) fn list_untaken(mut self, points: &mut Turnover) -> Result<()> {
        for offset in std::mem::take(&mut self.points).into_remaining() {
            let rows = points.went.has_room().then(|| self.read_at(offset)).transpose()?;
            let name = rows.map(|rows| match rows[0].text(Column::Point) {
                "" => "the one point of a scenario with no axis".into(),
                name => shorten(&one_line(name), naming::LONGEST_NAME),
            });
            points.went.add(name);
        }
        Ok(())
    }

    fn read_at(&mut self, offset: u64) -> Result<Vec<BaselineRow>> {
        let failed = |why: csv::Error| Error::reading(&self.path)(why.into());
        self.csv.seek(Position::new().set_byte(offset).clone()).map_err(failed)?;
        let rows = self.csv.records().take(self.metrics.len());
        rows.map(|row| row.map(BaselineRow).map_err(failed)).collect()
    }

    /// Writes the baseline of `results` in one step, or leaves what was there.
    pub fn write(path: &Path, results: &Results, parameters: &Parameters, context: &Context) -> Result<()> {
        let sweep = &results.sweep;
        let plain_row = |kind, name, value| {
            cell::row([kind, "", name, value].into_iter().chain(std::iter::repeat("")).take(COLUMNS.len()))
        };
        let mut text = [cell::row(COLUMNS), plain_row("format", SIGNATURE, "2")].concat();
        text.extend(parameters.0.iter().flat_map(|(name, value)| plain_row("parameter", name, value)));

        let (mut stats, mut matches) = (results.rows(Table::Stats)?, results.rows(Table::Matches)?);
        let namer = Namer::new(sweep, |_| true, Labels::of(results)?);
        let names: Vec<_> = sweep.metrics.iter().map(|metric| cell::opening([&metric.name])).collect();
        let mut profiles = vec![Profile::default(); sweep.metrics.len()];
        files::replace_by(path, |file| {
            while let Some(point) = stats.next_stats()? {
                context.check_cancelled()?;
                Profile::read(&mut matches, sweep, point[0].n + point[0].missing, &mut profiles)?;
                let opening = cell::opening(["metric", &namer.name(stats.last())]);
                for ((name, stats), profile) in names.iter().zip(&point).zip(&profiles) {
                    text.extend_from_slice(&opening);
                    text.extend_from_slice(name);
                    write_cells(&mut text, stats, profile);
                }
                file.write_all(&text).map_err(Error::writing(path))?;
                text.clear();
            }
            Ok(())
        })
    }
}

/// What [`Baseline::open`] gathers as it checks the rows.
#[derive(Default)]
struct Contents {
    parameters: Parameters,
    metrics: Vec<String>,
    /// Each point's key, and the offset of its first row.
    points: Vec<(pairing::Key, u64)>,
    /// The name of the last point, and how many of its rows have been read.
    point: String,
    rows_of_point: usize,
}

impl Contents {
    /// Takes the next row, or says what is wrong with it.
    fn add(&mut self, row: &BaselineRow, format: Format) -> Result<(), &'static str> {
        let (point, name) = (row.text(Column::Point), row.text(Column::Name));
        let is_whole = row.0.len() == format.columns();
        match row.text(Column::Kind) {
            "parameter" if is_whole && self.points.is_empty() => {
                self.parameters.0.insert(one_line(name).into(), one_line(row.text(Column::Value)).into());
                return Ok(());
            }
            "metric" if is_whole && row.has_sound_numbers(format) => {}
            "metric" => return Err("a cell is absent, or is not a number"),
            _ => return Err("this is not one of its rows; is a merge unfinished?"),
        }
        // The first point's rows say which metrics there are.
        let is_of_first_point =
            self.points.len() <= 1 && self.metrics.first().is_none_or(|first| first != name && self.point == point);
        if is_of_first_point && self.metrics.len() < crate::model::MOST_METRICS {
            self.metrics.push(name.into());
        } else if self.rows_of_point == self.metrics.len() {
            self.rows_of_point = 0;
        }
        if self.rows_of_point == 0 {
            point.clone_into(&mut self.point);
            self.points.push((pairing::key(point), row.0.position().map_or(0, Position::byte)));
        }
        if point != self.point || name != self.metrics[self.rows_of_point] {
            return Err("its points do not all have the same metrics");
        }
        self.rows_of_point += 1;
        Ok(())
    }
}

/// Appends a row's cells from `value` on.
fn write_cells(out: &mut Vec<u8>, stats: &Stats, profile: &Profile) {
    let [[min, min_seed], [max, max_seed]] = [profile.extremes.least(), profile.extremes.greatest()]
        .map(|extreme| extreme.map_or([f64::NAN; 2], |(value, seed)| [value, seed as f64]));
    let write_numbers = |out: &mut Vec<u8>, values: &[f64]| {
        for &value in values {
            number::write(out, value);
            out.push(b',');
        }
    };
    write_numbers(out, &[stats.mean, stats.missing_share(), min, min_seed, max, max_seed]);
    write_deviations(out, &profile.deviations(false));
    out.push(b',');
    // The first values say no more than the mean if there is one match, or if the matches all agree.
    if stats.sd > 0.0 || stats.n > 0 && stats.missing > 0 {
        let first_values: Vec<_> = profile.first_values.iter().map(|&value| number::brief(value)).collect();
        cell::write_text(out, &first_values.join(" "));
    }
    out.push(b',');
    write_numbers(out, &[(stats.n + stats.missing) as f64, stats.sd]);
    write_deviations(out, &profile.deviations(true));
    out.push(b'\n');
}

/// Appends a unit, and then each deviation as a whole multiple of it with at most three digits. For example, 1.234 and
/// -0.5 are `0.01 123 -50`.
fn write_deviations(out: &mut Vec<u8>, deviations: &[f64]) {
    if deviations.is_empty() {
        return;
    }
    let largest = deviations.iter().fold(0.0, |largest: f64, deviation| largest.max(deviation.abs()));
    let unit = if largest > 0.0 { number::round(libm::exp10(libm::log10(largest).floor() - 2.0)) } else { 1.0 };
    number::write(out, unit);
    for deviation in deviations {
        out.push(b' ');
        out.extend_from_slice(itoa::Buffer::new().format((deviation / unit).round() as i64).as_bytes());
    }
}

fn reader<R: Read>(file: R) -> csv::Reader<R> {
    csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(file)
}
