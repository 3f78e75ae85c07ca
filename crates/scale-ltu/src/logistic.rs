//! Logistic regression over a few inputs, by Newton's method.

const MOST_STEPS: usize = 30;

/// The weights, and last the bias, that best predict the labels under a `ridge` penalty on the weights.
///
/// `rows` holds `width` inputs for each row, and `counts` each row's weight of false and of true labels.
pub fn logistic(rows: &[f64], width: usize, counts: &[[f64; 2]], ridge: f64) -> Vec<f64> {
    let size = width + 1;
    let mut weights = vec![0.0; size];
    let mut inputs = vec![1.0; size];
    for _ in 0..MOST_STEPS {
        let mut gradient: Vec<f64> = weights.iter().map(|weight| -ridge * weight).collect();
        let mut hessian = vec![0.0; size * size];
        (0..size).for_each(|at| hessian[at * size + at] = ridge);
        for (row, [negatives, positives]) in counts.iter().enumerate() {
            inputs[..width].copy_from_slice(&rows[row * width..][..width]);
            let sum: f64 = inputs.iter().zip(&weights).map(|(x, w)| x * w).sum();
            let (chance, total) = (1.0 / (1.0 + (-sum).exp()), negatives + positives);
            let (miss, curve) = (positives - total * chance, total * (chance * (1.0 - chance)).max(1e-9));
            for (at, &input) in inputs.iter().enumerate().filter(|(_, input)| **input != 0.0) {
                gradient[at] += miss * input;
                hessian[at * size..][..=at].iter_mut().zip(&inputs).for_each(|(h, x)| *h += curve * input * x);
            }
        }
        let step = solve(&mut hessian, gradient);
        let largest = |numbers: &[f64]| numbers.iter().fold(0.0, |most, x| x.abs().max(most));
        let (length, reach) = (largest(&step), 4.0 + largest(&weights));
        if !length.is_finite() {
            break;
        }
        weights.iter_mut().zip(&step).for_each(|(weight, change)| *weight += change * (reach / length).min(1.0));
        if length < 0.005 * reach {
            break;
        }
    }
    weights
}

/// Solves `matrix × x = right` by Cholesky's method. Only the lower triangle of the matrix is read.
pub(crate) fn solve(matrix: &mut [f64], mut right: Vec<f64>) -> Vec<f64> {
    let size = right.len();
    for row in 0..size {
        for column in 0..=row {
            let known: f64 = (0..column).map(|at| matrix[row * size + at] * matrix[column * size + at]).sum();
            let rest = matrix[row * size + column] - known;
            matrix[row * size + column] =
                if row == column { rest.max(1e-12).sqrt() } else { rest / matrix[column * size + column] };
        }
        let known: f64 = (0..row).map(|at| matrix[row * size + at] * right[at]).sum();
        right[row] = (right[row] - known) / matrix[row * size + row];
    }
    for row in (0..size).rev() {
        let known: f64 = (row + 1..size).map(|at| matrix[at * size + row] * right[at]).sum();
        right[row] = (right[row] - known) / matrix[row * size + row];
    }
    right
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_input_gets_the_log_odds_ratio() {
        let weights = logistic(&[0.0, 1.0], 1, &[[300.0, 100.0], [100.0, 300.0]], 1e-6);
        assert!((weights[0] - 9f64.ln()).abs() < 1e-3 && (weights[1] + 3f64.ln()).abs() < 1e-3, "{weights:?}");
    }
}
