//! The kernel, the transforms and the Gaussian process, against known answers.

use super::kernel::Kernel;
use super::*;
use crate::study::tune::tests::{normal, problem};
use crate::study::tune::trials::ORIGINAL;

#[test]
fn the_kernel_s_gradient_is_that_of_its_sum() {
    // The fourth hyperparameter is the roughness, which the gradient leaves out.
    let hyperparameters = Hyperparameters(vec![0.5, 1.0, -0.3, -30.0, 0.2, -0.4]);
    let kernel = Kernel::new(&problem("min = 1").dimensions, 1.0, &hyperparameters);
    let inputs = [&[0.1, 0.9], &[0.7, 0.2], &[0.4, 0.5]].map(|coordinates| kernel.input(coordinates));
    let at = |here: [f64; 2]| kernel.sum_and_gradient(kernel.input(&here), &inputs, &[2.0, -3.0, 0.5]);
    let (sum, gradient) = at([0.5, 0.4]);
    let rises = [[0.5 + 1e-7, 0.4], [0.5, 0.4 + 1e-7]].map(|moved| (at(moved).0 - sum) / 1e-7);
    assert!(gradient.iter().zip(rises).all(|(slope, rise)| (slope - rise).abs() < 1e-5), "{gradient:?} {rises:?}");
}

#[test]
fn a_tangent_inverts_its_transform() {
    for transform in [Transform::Logit, Transform::Asinh { unit: 0.1 }] {
        let (value, slope) = transform.tangent(transform.level(0.8));
        let rise = 1e-7 / (transform.level(0.8 + 1e-7) - transform.level(0.8));
        assert!((value - 0.8).abs() < 1e-12 && (slope - rise).abs() < 1e-5, "{transform:?}");
    }
}

#[test]
fn many_trials_of_a_few_matches_add_up_to_a_precise_estimate() {
    let problem = problem("min = 290\nmax = 310");
    let mut trials = Trials::new(&problem);
    for nth in 0..40 {
        let speed = 1.0 + nth as f64 / 10.0;
        let trial = trials.at(vec![speed, 200.0]);
        trials.learn(trial, &normal(100.0 * speed, 10.0 * speed, 4 * nth..4 * nth + 4));
    }
    let surrogate = Learner::new(&problem).fit(&trials, ORIGINAL, &[]);
    let output = &surrogate.outputs[0];
    let [played, unplayed] =
        [0.5, 1.0].map(|capacity| output.process.predict(&[problem.dimensions[0].coordinate(3.05), capacity]));
    // One trial alone has an error of 5%.
    assert!(
        played.error < 0.02 && (played.level - output.transform.level(305.0)).abs() < 3.0 * played.error,
        "{played:?}"
    );
    assert!(unplayed.error > 5.0 * played.error, "{unplayed:?}");
}
