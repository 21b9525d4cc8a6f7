//! A node's place among its siblings: a fraction in base 95, written in ASCII 32 to 126.

use smol_str::SmolStr;

const LOW: u8 = b' ';
const HIGH: u8 = b'~';

/// A position after `before` and ahead of `after`; `None` if there is no room between them.
pub(crate) fn between(before: Option<&str>, after: Option<&str>) -> Option<SmolStr> {
    let digits = match (before.map(str::as_bytes), after.map(str::as_bytes)) {
        (None, None) => vec![LOW + 1],
        (Some(before), None) => next(before),
        (before, Some(after)) => halfway(before.unwrap_or_default(), after),
    };
    let position = String::from_utf8(digits).ok()?;
    let is_between =
        before.is_none_or(|before| before < &*position) && after.is_none_or(|after| &*position < after);
    is_between.then(|| position.into())
}

/// Each leading `~` doubles the digits that count, so that appending stays short however often it is done.
fn next(before: &[u8]) -> Vec<u8> {
    let tildes = before.iter().take_while(|&&digit| digit >= HIGH).count();
    let mut digits = before.to_vec();
    digits.resize(2 * tildes + 1, LOW);
    while let Some(last) = digits.pop() {
        if last < HIGH {
            digits.push(last + 1);
            break;
        }
    }
    digits
}

fn halfway(before: &[u8], after: &[u8]) -> Vec<u8> {
    let (mut digits, mut is_bounded) = (Vec::new(), true);
    for at in 0..=before.len().max(after.len()) + 1 {
        let low = before.get(at).copied().unwrap_or(LOW);
        let high = if is_bounded { after.get(at).copied().unwrap_or(LOW) } else { HIGH + 1 };
        if high.saturating_sub(low) > 1 {
            digits.push(low.midpoint(high));
            break;
        }
        digits.push(low);
        is_bounded &= low == high;
    }
    digits
}

#[cfg(test)]
mod tests {
    use super::between;

    #[test]
    fn there_is_always_room_and_appending_stays_short() {
        let mut positions = vec![between(None, None).unwrap()];
        for step in 0..3000usize {
            let at = [0, 1, positions.len() / 2, positions.len()][step % 4].min(positions.len());
            let neighbour =
                |at: Option<usize>| at.and_then(|at| positions.get(at)).map(|position| position.as_str());
            let new = between(neighbour(at.checked_sub(1)), neighbour(Some(at))).unwrap();
            positions.insert(at, new);
        }
        assert!(positions.is_sorted() && positions.iter().all(|position| !position.ends_with(' ')));
        let last = (0..100_000).fold(None, |last, _| between(last.as_deref(), None));
        assert!(last.unwrap().len() <= 7);
        assert_eq!(between(Some("a"), Some("a")), None);
    }
}
