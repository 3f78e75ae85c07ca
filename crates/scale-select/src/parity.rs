//! Columns whose exclusive or matches the labels, though no fewer of them say anything.

use scale_core::Bits;

/// The most columns in a parity, and the most triples or quadruples tried where none fits exactly.
const LONGEST: usize = 15;
const MOST_TRIED: usize = 60_000;
/// The words of each column on which those are tried.
const WORDS: usize = 8;

/// Three or more columns whose parity equals the labels or their opposite, or else clearly leans towards them.
pub fn parity(columns: &[&Bits], labels: &Bits) -> Option<Vec<usize>> {
    exact(columns, labels).filter(|found| (3..=LONGEST).contains(&found.len())).or_else(|| leaning(columns, labels))
}

/// Gaussian elimination over the field of two elements. Each vector carries the columns that it is the sum of.
fn exact(columns: &[&Bits], labels: &Bits) -> Option<Vec<usize>> {
    let reduced = |basis: &[(usize, Bits, Bits)], start: (Bits, Bits)| {
        basis.iter().fold(start, |(vector, parts), (pivot, other, others)| match vector.get(*pivot) {
            true => (&vector ^ other, &parts ^ others),
            false => (vector, parts),
        })
    };
    let mut basis = vec![(0, Bits::all(labels.len()), Bits::none(columns.len()))];
    for (at, &column) in columns.iter().enumerate() {
        let (vector, parts) = reduced(&basis, (column.clone(), Bits::from_rows(columns.len(), [at])));
        let pivot = vector.ones().next();
        basis.extend(pivot.map(|pivot| (pivot, vector, parts)));
    }
    let (left, parts) = reduced(&basis, (labels.clone(), Bits::none(columns.len())));
    (!left.any()).then(|| parts.ones().collect())
}

fn leaning(columns: &[&Bits], labels: &Bits) -> Option<Vec<usize>> {
    let rows: Vec<u32> = (0..labels.len() as u32).step_by(labels.len().div_ceil(64 * WORDS)).collect();
    let words = |column: &Bits| -> [u64; WORDS] {
        let picked = column.pick(&rows);
        std::array::from_fn(|at| picked.word_at(64 * at))
    };
    // A column that is seldom true, or seldom false, would have said something alone.
    let even = |at: &usize| (labels.len() / 4..=labels.len() * 3 / 4).contains(&columns[*at].count());
    let columns: Vec<(usize, [u64; WORDS])> =
        (0..columns.len()).filter(even).map(|at| (at, words(columns[at]))).collect();
    let mut best = (2.5 * (rows.len() as f64).sqrt(), None);
    for size in [3, 4] {
        let affordable = |count: &usize| crate::log2_choose(*count, size) <= (MOST_TRIED as f64).log2();
        let count = (size..=columns.len()).take_while(affordable).last().unwrap_or(0);
        each_sum(&columns[..count], size, words(labels), &mut Vec::new(), &mut |parts, differences| {
            let lean = (f64::from(differences) - rows.len() as f64 / 2.0).abs();
            if lean > best.0 {
                best = (lean, Some(parts.to_vec()));
            }
        });
    }
    best.1
}

/// Calls `visit` with each choice of `size` more columns, and the number of ones in their sum with `sum`.
fn each_sum(
    columns: &[(usize, [u64; WORDS])],
    size: usize,
    sum: [u64; WORDS],
    parts: &mut Vec<usize>,
    visit: &mut impl FnMut(&[usize], u32),
) {
    for (place, (at, words)) in columns.iter().enumerate() {
        let sum: [u64; WORDS] = std::array::from_fn(|word| sum[word] ^ words[word]);
        parts.push(*at);
        match size {
            1 => visit(parts, sum.iter().map(|word| word.count_ones()).sum()),
            _ => each_sum(&columns[place + 1..], size - 1, sum, parts, visit),
        }
        parts.pop();
    }
}
