//! Finds the heaviest sequence or tree. Fitting and evaluation both use these.

use multiversion::multiversion;

/// Lower than any total, with room to add to it.
const NEVER: i32 = i32::MIN / 2;

/// For each position and answer, the best total of the positions before it and the step into it, less a constant for
/// each position. `sums` yields a row of `width` for each position.
#[multiversion(targets("x86_64+avx2", "aarch64+neon"))]
fn arrivals(sums: &[i32], transitions: &[i32], width: usize) -> Vec<i32> {
    let mut arrivals = vec![NEVER; sums.len()];
    arrivals.iter_mut().take(width).for_each(|first| *first = 0);
    let (lowest, highest) = transitions.iter().fold((0, 0), |(low, high), &t| (t.min(low), t.max(high)));
    let mut totals = vec![0; width];
    for start in (width..sums.len()).step_by(width) {
        let (before, here) = arrivals[start - width..start + width].split_at_mut(width);
        for ((total, arrival), sum) in totals.iter_mut().zip(&*before).zip(&sums[start - width..start]) {
            *total = arrival + sum;
        }
        let best = totals.iter().fold(NEVER, |best, &total| best.max(total));
        for (total, row) in totals.iter().zip(transitions.chunks_exact(width)) {
            // An answer that trails by more than the transitions can make up is on no best path.
            if total - best >= lowest - highest {
                here.iter_mut().zip(row).for_each(|(arrival, step)| *arrival = (*arrival).max(total - best + step));
            }
        }
    }
    arrivals
}

/// The answers with the largest total, by Viterbi's method. `sums` has a row of `width` answers for each position, and
/// `transitions` a row for each earlier answer.
pub fn best_path(sums: &[i32], transitions: &[i32], width: usize) -> Vec<u32> {
    let arrivals = arrivals(sums, transitions, width);
    let mut path = vec![0; sums.len() / width];
    let mut after = None;
    for (at, answer) in path.iter_mut().enumerate().rev() {
        let (arrivals, sums) = (&arrivals[at * width..][..width], &sums[at * width..][..width]);
        let mut best = (i32::MIN, 0);
        for (own, (arrival, sum)) in arrivals.iter().zip(sums).enumerate() {
            let total = arrival + sum + after.map_or(0, |after| transitions[own * width + after]);
            if total > best.0 {
                best = (total, own);
            }
        }
        (*answer, after) = (best.1 as u32, Some(best.1));
    }
    path
}

/// For each position and answer, the largest total of a path through it, less a constant for each position.
pub fn path_margins(sums: &[i32], transitions: &[i32], width: usize) -> Vec<i32> {
    let reversed: Vec<i32> = sums.chunks_exact(width).rev().collect::<Vec<_>>().concat();
    let transposed: Vec<i32> = (0..width).flat_map(|to| transitions[to..].iter().step_by(width).copied()).collect();
    let departures = arrivals(&reversed, &transposed, width);
    let mut margins = arrivals(sums, transitions, width);
    let rows = margins.chunks_exact_mut(width).zip(sums.chunks_exact(width));
    for ((margins, sums), departures) in rows.zip(departures.chunks_exact(width).rev()) {
        margins.iter_mut().zip(sums).zip(departures).for_each(|((margin, sum), departure)| *margin += sum + departure);
    }
    margins
}

/// The parent of each of `length` positions in the heaviest tree whose links do not cross, by Eisner's method.
/// `sums[child * length + parent]` weighs a link; the root is its own parent.
pub fn best_tree(sums: &[i32], length: usize) -> Vec<u32> {
    let chart = Chart::fill(sums, length);
    let as_root = |&root: &usize| sums[root * length + root] + chart.whole(root, 0) + chart.whole(root, length - 1);
    let mut parents: Vec<u32> = (0..length as u32).collect();
    let root = (0..length).rev().max_by_key(as_root);
    let mut spans: Vec<_> = root.into_iter().flat_map(|root| [(root, 0), (root, length - 1)]).collect();
    while let Some((head, end)) = spans.pop() {
        let children = if head < end { head + 1..end + 1 } else { end..head };
        let Some(child) = children.max_by_key(|&c| chart.linked[head * length + c] + chart.whole(c, end)) else {
            continue;
        };
        parents[child] = head as u32;
        let (left, right) = (head.min(child), head.max(child));
        let cut = (left..right).max_by_key(|&cut| chart.whole(left, cut) + chart.whole(right, cut + 1)).unwrap_or(left);
        spans.extend([(child, end), (left, cut), (right, cut + 1)]);
    }
    parents
}

/// The best rival of `chosen` among `sums`, and by how much `chosen` leads it. The only one is its own rival.
pub fn lead(sums: &[i32], chosen: u32) -> (u32, i32) {
    let rivals = (0..sums.len() as u32).rev().filter(|&other| other != chosen);
    let rival = rivals.max_by_key(|&other| sums[other as usize]).unwrap_or(chosen);
    (rival, sums[chosen as usize] - sums[rival as usize])
}

/// The best weight of each span, in rows by its head and columns by its other end.
struct Chart {
    length: usize,
    /// Spans whose positions all descend from the head.
    whole: Vec<i32>,
    /// Those of them whose other end is a child of the head.
    linked: Vec<i32>,
}

impl Chart {
    fn fill(sums: &[i32], n: usize) -> Chart {
        let best = |a: &[i32], b: &[i32]| a.iter().zip(b).fold(NEVER, |best, (a, b)| best.max(a + b));
        // `by_end` is `whole` transposed, so that every search runs along two rows.
        let (mut whole, mut by_end, mut linked) = (vec![0; n * n], vec![0; n * n], vec![0; n * n]);
        for (left, right) in (1..n).flat_map(|span| (0..n - span).map(move |left| (left, left + span))) {
            let (l, r) = (left * n, right * n);
            let inside = best(&whole[l + left..l + right], &whole[r + left + 1..=r + right]);
            linked[l + right] = inside + sums[r + left];
            linked[r + left] = inside + sums[l + right];
            whole[l + right] = best(&linked[l + left + 1..=l + right], &by_end[r + left + 1..=r + right]);
            whole[r + left] = best(&linked[r + left..r + right], &by_end[l + left..l + right]);
            (by_end[r + left], by_end[l + right]) = (whole[l + right], whole[r + left]);
        }
        Chart { length: n, whole, linked }
    }

    fn whole(&self, head: usize, end: usize) -> i32 {
        self.whole[head * self.length + end]
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    fn noise(seed: u64, count: usize, range: u64) -> Vec<i32> {
        let next = |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
        let states = std::iter::successors(Some(seed), next).skip(2);
        states.map(|state| ((state >> 33) % range) as i32 - range as i32 / 2).take(count).collect()
    }

    fn assignments(length: usize, width: usize) -> impl Iterator<Item = Vec<usize>> {
        (0..length).map(|_| 0..width).multi_cartesian_product()
    }

    #[test]
    fn paths_and_margins_agree_with_trying_every_path() {
        for seed in 0..60 {
            let (length, width) = (1 + seed as usize % 5, 3);
            let (sums, transitions) = (noise(seed, length * width, 40), noise(!seed, width * width, 2 + seed));
            let total = |path: &[usize]| {
                let own: i32 = path.iter().enumerate().map(|(at, answer)| sums[at * width + answer]).sum();
                own + path.windows(2).map(|pair| transitions[pair[0] * width + pair[1]]).sum::<i32>()
            };
            let through = |at: usize, answer| {
                assignments(length, width).filter(|path| path[at] == answer).map(|path| total(&path)).max().unwrap()
            };
            let found = best_path(&sums, &transitions, width).into_iter().map(|answer| answer as usize).collect_vec();
            assert_eq!(Some(total(&found)), assignments(length, width).map(|path| total(&path)).max());
            let margins = path_margins(&sums, &transitions, width);
            for (at, answer) in (0..length).cartesian_product(1..width) {
                assert_eq!(margins[at * width + answer] - margins[at * width], through(at, answer) - through(at, 0));
            }
        }
    }

    fn is_nested_tree(parents: &[usize]) -> bool {
        let n = parents.len();
        let descends =
            |from: usize, to| std::iter::successors(Some(from), |&at| Some(parents[at])).take(n).contains(&to);
        let nested = |child: usize| {
            (child.min(parents[child])..child.max(parents[child])).all(|at| descends(at, parents[child]))
        };
        (0..n).any(|root| parents[root] == root && (0..n).all(|at| descends(at, root))) && (0..n).all(nested)
    }

    #[test]
    fn trees_agree_with_trying_every_tree() {
        assert_eq!(best_tree(&[], 0), []);
        for seed in 0..40 {
            let length = 1 + seed as usize % 5;
            let sums = noise(seed, length * length, 30);
            let total =
                |parents: &[usize]| parents.iter().enumerate().map(|(at, p)| sums[at * length + p]).sum::<i32>();
            let found = best_tree(&sums, length).into_iter().map(|parent| parent as usize).collect_vec();
            assert!(is_nested_tree(&found));
            let best = assignments(length, length).filter(|tree| is_nested_tree(tree)).map(|tree| total(&tree)).max();
            assert_eq!(Some(total(&found)), best);
        }
    }
}
