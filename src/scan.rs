//! Looks for a kind of byte sixteen at a time. The compiler vectorises a test that is written with `&` and `|`.

const BLOCK: usize = 16;

/// Where the first byte that passes `test` is.
#[inline]
pub fn position(text: &str, test: impl Fn(u8) -> bool) -> Option<usize> {
    first_of(text.as_bytes(), text.as_bytes(), |byte, _| test(byte))
}

/// Where the first two bytes in a row that pass `test` are.
#[inline]
pub fn position_of_pair(text: &str, test: impl Fn(u8, u8) -> bool) -> Option<usize> {
    first_of(text.as_bytes(), text.as_bytes().get(1..)?, test)
}

/// The first place that has the first and the last byte of `piece` as far apart as they are there.
#[inline]
pub fn position_of_ends(text: &str, piece: &str) -> Option<usize> {
    let (Some(first), Some(last)) = (piece.bytes().next(), piece.bytes().next_back()) else { return Some(0) };
    first_of(text.as_bytes(), text.as_bytes().get(piece.len() - 1..)?, |one, other| (one == first) & (other == last))
}

#[inline]
pub fn any(text: &str, test: impl Fn(u8) -> bool) -> bool {
    position(text, test).is_some()
}

/// Each place of a byte that passes `test`.
#[inline]
pub fn positions(text: &str, test: impl Fn(u8) -> bool) -> impl Iterator<Item = usize> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let rest = &text.as_bytes()[from..];
        from += first_of(rest, rest, |byte, _| test(byte))? + 1;
        Some(from - 1)
    })
}

#[inline]
fn first_of(left: &[u8], right: &[u8], test: impl Fn(u8, u8) -> bool) -> Option<usize> {
    let Some(last) = right.len().checked_sub(BLOCK) else {
        return match right.len() {
            8.. => first_of_few::<8>(left, right, test),
            4.. => first_of_few::<4>(left, right, test),
            _ => left.iter().zip(right).position(|(&one, &other)| test(one, other)),
        };
    };
    let mut start = 0;
    loop {
        let (left, right) = (left[start..].first_chunk::<BLOCK>()?, right[start..].first_chunk::<BLOCK>()?);
        let hits = u128::from_le_bytes(std::array::from_fn(|at| u8::from(test(left[at], right[at])).wrapping_neg()));
        if hits != 0 {
            return Some(start + hits.trailing_zeros() as usize / 8);
        }
        if start == last {
            return None;
        }
        // The last block overlaps the one before it.
        start = last.min(start + BLOCK);
    }
}

/// For `HALF` to twice `HALF` bytes, whose two halves may overlap.
#[inline]
fn first_of_few<const HALF: usize>(left: &[u8], right: &[u8], test: impl Fn(u8, u8) -> bool) -> Option<usize> {
    let last = right.len() - HALF;
    let hits = |start: usize| {
        let (left, right) = (left[start..].first_chunk::<HALF>()?, right[start..].first_chunk::<HALF>()?);
        let is_hit = |at: usize| at < HALF && test(left[at], right[at]);
        Some(
            u128::from(u64::from_le_bytes(std::array::from_fn(|at| u8::from(is_hit(at)).wrapping_neg())))
                << (8 * start),
        )
    };
    let hits = hits(0)? | hits(last)?;
    (hits != 0).then(|| hits.trailing_zeros() as usize / 8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_is_found_at_every_place_and_length() {
        for length in 2..4 * BLOCK {
            let clean = "a".repeat(length);
            assert_eq!(position(&clean, |byte| byte == b'x'), None);
            assert_eq!(position_of_pair(&clean, |_, next| next == b'x'), None);
            for at in 0..length - 1 {
                let text = [&clean[..at], "xx", &clean[at + 2..]].concat();
                assert_eq!(positions(&text, |byte| byte == b'x').collect::<Vec<_>>(), [at, at + 1]);
                assert_eq!(position_of_pair(&text, |byte, next| byte == b'x' && next == b'x'), Some(at));
            }
        }
    }
}
