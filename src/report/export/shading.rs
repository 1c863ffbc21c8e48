//! Colours the means of a sweep's summary sheet.

use rust_xlsxwriter::{
    ConditionalFormat2ColorScale, ConditionalFormatFormula, ConditionalFormatType, Format, Worksheet, XlsxError,
    row_col_to_cell,
};

use crate::results::Sweep;

/// A mean that leaves out more than this share of its matches is greyed.
const MOSTLY_MISSING: f64 = 0.5;

/// The summary's columns of a metric's mean, and of its missing share if it has one.
pub(super) fn summary_columns(sweep: &Sweep, metric: usize) -> (u16, Option<u16>) {
    // Before the metrics come `point`, the axes and `matches`.
    let first = sweep.columns().count() + 2;
    let earlier = || sweep.metrics[..metric].iter().filter(|earlier| earlier.optional).count();
    ((first + metric) as u16, sweep.metrics[metric].optional.then(|| (first + sweep.metrics.len() + earlier()) as u16))
}

/// Shades the means blue and the missing shares orange. A mean that is mostly missing is grey.
pub(super) fn shade(sheet: &mut Worksheet, sweep: &Sweep, last_row: u32) -> Result<(), XlsxError> {
    let scale = |colour| ConditionalFormat2ColorScale::new().set_minimum_color("#ffffff").set_maximum_color(colour);
    let grey = Format::new().set_background_color("#d5dae0").set_font_color("#56606b").set_italic();
    for (mean, missing) in (0..sweep.metrics.len()).map(|metric| summary_columns(sweep, metric)) {
        if let Some(missing) = missing {
            let rule = format!("={}>{MOSTLY_MISSING}", row_col_to_cell(1, missing));
            let mostly_missing =
                ConditionalFormatFormula::new().set_rule(&*rule).set_format(&grey).set_stop_if_true(true);
            sheet.add_conditional_format(1, mean, last_row, mean, &mostly_missing)?;
            let number = ConditionalFormatType::Number;
            let shares = scale("#e69f00").set_minimum(number, 0).set_maximum(number, 1);
            sheet.add_conditional_format(1, missing, last_row, missing, &shares)?;
        }
        sheet.add_conditional_format(1, mean, last_row, mean, &scale("#7cc0ea"))?;
    }
    Ok(())
}
