//! Reads one number under a given decimal mark.

/// No number is written with more characters than this.
const LONGEST: usize = 400;

/// The value of `text` if `decimal` is its decimal mark. The other of point and comma, spaces and
/// apostrophes may separate thousands. The value may be infinite but is never NaN.
pub(crate) fn parse_number(text: &str, decimal: char) -> Option<f64> {
    if text.len() > LONGEST {
        return None;
    }
    if (decimal == '.' || !text.contains('.'))
        && let Ok(value) = text.parse::<f64>()
    {
        return (!value.is_nan()).then_some(value);
    }
    let mut plain = [0_u8; LONGEST];
    let (mut length, mut digits) = (0, 0);
    let (mut grouped, mut whole_part) = (false, true);
    for character in text.chars() {
        let byte = match character {
            '0'..='9' => {
                digits += 1;
                character as u8
            }
            '-' | '−' | '–' => b'-',
            '+' => b'+',
            // Fortran writes its exponent with a D.
            'e' | 'E' | 'd' | 'D' => b'e',
            mark if mark == decimal => b'.',
            '.' | ',' | ' ' | '\'' | '’' | '\u{a0}' | '\u{2009}' | '\u{202f}' => {
                let full_group =
                    if grouped { digits == 3 } else { (1..=3).contains(&digits) && plain[length - digits] != b'0' };
                if !whole_part || !full_group {
                    return None;
                }
                (grouped, digits) = (true, 0);
                continue;
            }
            _ => return None,
        };
        if whole_part && matches!(byte, b'.' | b'e') {
            // Nobody separates thousands before an exponent, so 1,234e5 has a decimal comma.
            if grouped && (digits != 3 || byte == b'e') {
                return None;
            }
            whole_part = false;
        }
        plain[length] = byte;
        length += 1;
    }
    if whole_part && grouped && digits != 3 {
        return None;
    }
    std::str::from_utf8(&plain[..length]).ok()?.parse().ok()
}

/// The decimal mark that the text proves, by being a number under that mark alone.
pub(crate) fn proven_mark(text: &str) -> Option<char> {
    match (parse_number(text, '.'), parse_number(text, ',')) {
        (Some(_), None) => Some('.'),
        (None, Some(_)) => Some(','),
        _ => None,
    }
}
