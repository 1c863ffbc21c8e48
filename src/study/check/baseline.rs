//! The baseline file: a CSV with a row for its format, a row a parameter, and a row a point and metric.
//!
//! It holds no path, date, build or point number, so a row changes only when what it says does. It is checked
//! whole when opened, and after that read a point at a time.

use std::fs::File;
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use csv::{Position, StringRecord};

use super::profile::Profile;
use crate::cell;
use crate::context::Context;
use crate::error::{Diagnostic, Error, Result};
use crate::files;
use crate::number;
use crate::results::{Results, Table};
use crate::study::pairing::{self, Namer, Waiting};
use crate::study::parameters::Parameters;
use crate::text::one_line;

const COLUMNS: [&str; 11] = [
    "kind",
    "point",
    "name",
    "value",
    "missing_share",
    "min",
    "min_seed",
    "max",
    "max_seed",
    "batch_means",
    "first_values",
];
/// The second row of every format is `format,,balance-sim baseline,N`.
const SIGNATURE: &str = "balance-sim baseline";
const FORMAT: &str = "1";

pub(crate) struct Baseline {
    pub parameters: Parameters,
    /// Every point has a row for each of these, in this order.
    pub(super) metrics: Vec<String>,
    /// Where each point's rows start.
    pub(super) points: Waiting,
    pub(super) rows: Rows,
}

/// Reads the rows of any point.
pub(super) struct Rows {
    path: PathBuf,
    csv: csv::Reader<File>,
}

/// What a baseline says of a metric at a point.
#[derive(Clone, Default)]
pub(super) struct Entry(StringRecord);

impl Entry {
    fn text(&self, column: usize) -> &str {
        cell::original(self.0.get(column).unwrap_or_default())
    }

    fn number(&self, column: usize) -> f64 {
        self.text(column).parse().unwrap_or(f64::NAN)
    }

    pub fn point(&self) -> &str {
        self.text(1)
    }

    fn name(&self) -> &str {
        self.text(2)
    }

    pub fn mean(&self) -> f64 {
        self.number(3)
    }

    pub fn missing_share(&self) -> f64 {
        self.number(4)
    }

    /// The least and greatest values, with their seeds.
    pub fn extremes(&self) -> impl Iterator<Item = (f64, u64)> {
        [5, 7].into_iter().filter_map(|column| Some((self.number(column), self.text(column + 1).parse().ok()?)))
    }

    pub fn batch_means(&self) -> &str {
        self.text(9)
    }

    pub fn first_values(&self) -> &str {
        self.text(10)
    }

    fn has_sound_numbers(&self) -> bool {
        (0.0..=1.0).contains(&self.missing_share()) && (self.mean().is_finite() || self.text(3).is_empty())
    }
}

impl Baseline {
    /// Whether there is a baseline at `path`. Any other file there is an error, so that it is never replaced.
    pub fn exists(path: &Path) -> Result<bool> {
        let mut head = Vec::new();
        match File::open(path).and_then(|file| file.take(1024).read_to_end(&mut head)) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(false),
            Ok(0) if path.is_file() => return Ok(false),
            read => read.map_err(Error::reading(path))?,
        };
        let second = reader(&*head).into_records().nth(1).and_then(Result::ok).map(Entry);
        let why = match second.filter(|row| row.name() == SIGNATURE) {
            Some(row) if row.text(3) == FORMAT => return Ok(true),
            Some(row) => format!("has format {:?}, and this version reads {FORMAT}: upgrade the tool", row.text(3)),
            None => "is not a baseline, and is left as it is".into(),
        };
        Err(Error::input(format!("{} {why}", path.display())))
    }

    /// Checks every row of a baseline that [`Self::exists`]. `remedy` says how to write it afresh.
    pub fn open(path: &Path, remedy: &str) -> Result<Self> {
        let mut rows = Rows { path: path.into(), csv: reader(File::open(path).map_err(Error::reading(path))?) };
        let (mut parameters, mut metrics, mut points) = (Parameters::default(), Vec::<String>::new(), Vec::new());
        let (mut entry, mut point, mut line, mut nth) = (Entry::default(), String::new(), 0, 0);
        let damaged = |line: u64, why: &str| -> Error {
            Diagnostic::new(format!("{}:{line}: the baseline is damaged: {why}", path.display()))
                .help(remedy.to_owned())
                .into()
        };
        while rows.next(&mut entry)? {
            line += 1;
            match entry.text(0) {
                _ if line <= 2 => continue,
                "parameter" if entry.0.len() == COLUMNS.len() && points.is_empty() => {
                    parameters.0.insert(one_line(entry.name()).into(), one_line(entry.text(3)).into());
                    continue;
                }
                "metric" if entry.0.len() == COLUMNS.len() && entry.has_sound_numbers() => {}
                "metric" => return Err(damaged(line, "a cell is absent, or is not a number")),
                _ => return Err(damaged(line, "this is not one of its rows; is a merge unfinished?")),
            }
            // The first point's rows say which metrics there are.
            let is_listing = points.len() <= 1
                && metrics.first().is_none_or(|first| first != entry.name() && point == entry.point());
            if is_listing && metrics.len() < crate::model::MOST_METRICS {
                metrics.push(entry.name().into());
            } else if nth == metrics.len() {
                nth = 0;
            }
            if nth == 0 {
                entry.point().clone_into(&mut point);
                points.push((pairing::key(&point), entry.0.position().map_or(0, Position::byte)));
            }
            if entry.point() != point || entry.name() != metrics[nth] {
                return Err(damaged(line, "its points do not all have the same metrics"));
            }
            nth += 1;
        }
        if points.is_empty() || nth != metrics.len() {
            return Err(damaged(line, "it ends too soon"));
        }
        Ok(Self { parameters, metrics, points: Waiting::new(points), rows })
    }

    /// Writes the baseline of `results` in one step, or leaves what was there.
    pub fn write(path: &Path, results: &Results, parameters: &Parameters, context: &Context) -> Result<()> {
        let sweep = &results.sweep;
        let (mut summary, mut matches) = (results.rows(Table::Summary)?, results.rows(Table::Matches)?);
        let (namer, mut profiles) = (Namer::new(sweep, |_| true), vec![Profile::default(); sweep.metrics.len()]);
        let plain_row = |kind, name, value| cell::row([kind, "", name, value, "", "", "", "", "", "", ""]);
        let mut text = [cell::row(COLUMNS), plain_row("format", SIGNATURE, FORMAT)].concat();
        text.extend(parameters.0.iter().flat_map(|(name, value)| plain_row("parameter", name, value)));
        let names: Vec<_> = sweep.metrics.iter().map(|metric| cell::opening([&metric.name])).collect();
        files::replace_by(path, |file| {
            while let Some(row) = summary.next()? {
                context.check_cancelled()?;
                Profile::read(&mut matches, sweep, &mut profiles, |_| {})?;
                let opening = cell::opening(["metric", &namer.name(row)]);
                for (metric, profile) in profiles.iter().enumerate() {
                    text.extend_from_slice(&opening);
                    text.extend_from_slice(&names[metric]);
                    write_cells(&mut text, [row.metric(metric), row.missing_share(metric)], profile, sweep.seeds);
                }
                file.write_all(&text).map_err(Error::writing(path))?;
                text.clear();
            }
            Ok(())
        })
    }
}

fn write_cells(out: &mut Vec<u8>, [mean, missing_share]: [f64; 2], profile: &Profile, seeds: u32) {
    let extremes = profile.extremes.map(|extremes| extremes.map(|(value, seed)| [value, seed as f64]));
    let [[min, min_seed], [max, max_seed]] = extremes.unwrap_or([[f64::NAN; 2]; 2]);
    for value in [mean, missing_share, min, min_seed, max, max_seed] {
        number::write(out, value);
        out.push(b',');
    }
    cell::write_text(out, &profile.batch_means(seeds));
    out.push(b',');
    cell::write_text(out, &profile.first_values(seeds));
    out.push(b'\n');
}

fn reader<R: Read>(file: R) -> csv::Reader<R> {
    csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(file)
}

impl Rows {
    fn next(&mut self, entry: &mut Entry) -> Result<bool> {
        self.csv.read_record(&mut entry.0).map_err(|why| Error::reading(&self.path)(why.into()))
    }

    /// Fills `entries` from the rows that start at `offset`.
    pub fn read_at(&mut self, offset: u64, entries: &mut [Entry]) -> Result<()> {
        self.csv
            .seek(Position::new().set_byte(offset).clone())
            .map_err(|why| Error::reading(&self.path)(why.into()))?;
        entries.iter_mut().try_for_each(|entry| self.next(entry).map(drop))
    }
}
