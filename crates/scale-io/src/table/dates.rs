//! Dates as spreadsheets spell them, and as numbers that a rule can show.

use chrono::{Datelike, FixedOffset, Month, NaiveDate, NaiveDateTime, NaiveTime, Timelike};
use itertools::Itertools;
use scale_core::Number;

use crate::DateOrder;

/// A date with an optional time. A time that names its offset is taken to UTC.
pub fn parse(text: &str, order: DateOrder) -> Option<NaiveDateTime> {
    let Some(colon) = text.find(':') else { return Some(date(text, order)?.into()) };
    let (day, time) = text.split_at(text[..colon].rfind([' ', 'T'])?);
    let formats = ["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];
    let (time, zone) = formats.iter().find_map(|format| NaiveTime::parse_and_remainder(&time[1..], format).ok())?;
    let offset = match zone.trim() {
        "" | "Z" | "UTC" | "GMT" => FixedOffset::east_opt(0)?,
        hours if hours.len() == 3 => format!("{hours}:00").parse().ok()?,
        offset => offset.parse().ok()?,
    };
    date(day, order)?.and_time(time).checked_sub_offset(offset)
}

fn date(text: &str, order: DateOrder) -> Option<NaiveDate> {
    let (a, b, c) = text.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty()).collect_tuple()?;
    let named = |part: &str| part.parse::<Month>().ok().map(|month| month.number_from_month());
    let dotted = text.contains('.');
    let (year, month, day) = match () {
        () if a.len() == 4 && named(a).is_none() => (a, b, c),
        () if named(a).is_some() => (c, a, b),
        () if named(b).is_some() => (c, b, a),
        // Such as 1.2.10, which is a version.
        () if !text.contains('/') && c.len() == 2 && a.len() + b.len() < 4 => return None,
        () if dotted || order == DateOrder::DayFirst => (c, b, a),
        () => (c, a, b),
    };
    let year = match (year.len(), i32::from(year.parse::<u16>().ok()?)) {
        (4, year) => year,
        (2, year) => year + if year < 69 { 2000 } else { 1900 },
        _ => return None,
    };
    let small = |part: &str| part.parse().ok().filter(|_| part.len() <= 2);
    NaiveDate::from_ymd_opt(year, named(month).or_else(|| small(month))?, small(day)?)
}

/// `20240131`, or `20240131.153` at 15:30: in the order of time, and readable in a threshold.
pub fn readable(moment: NaiveDateTime) -> Number {
    let day = i64::from(moment.year()) * 10_000 + i64::from(moment.month() * 100 + moment.day());
    let time = i64::from(moment.hour() * 10_000 + moment.minute() * 100 + moment.second());
    Number::from_f64((day * 1_000_000 + time) as f64 / 1e6)
}

/// The days since 1970 began, whose differences mean something.
pub fn in_days(moment: NaiveDateTime) -> Number {
    Number::from_f64(moment.and_utc().timestamp_micros() as f64 / 86_400e6)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_has_its_value() {
        let read = |text| parse(text, DateOrder::MonthFirst).map(|moment| readable(moment).to_string());
        for text in ["2024-06-03", "2024/6/3", "6/3/24", "03.06.2024", "3 June 2024", "June 3, 2024", "03-JUN-24"] {
            assert_eq!(read(text).as_deref(), Some("20240603"), "{text}");
        }
        for text in ["2024-06-03T15:30:00Z", "6/3/2024 3:30 PM", "2024-06-03 17:30:00.000+02", "2024-06-03T14:30-01:00"]
        {
            assert_eq!(read(text).as_deref(), Some("20240603.153"), "{text}");
        }
        for text in ["2023-02-29", "13/01/2024", "1.2.10", "15:30", "555-123-4567", "2024-06-03 25:00"] {
            assert_eq!(read(text), None, "{text}");
        }
        assert_eq!(parse("02/01/1970 12:00", DateOrder::DayFirst).map(in_days), Some(Number::Real(1.5)));
    }
}
