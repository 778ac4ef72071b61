//! The examples in the README and the guides.

use crate::desk::{Desk, ROOT, assert_near, number};

/// Writes a page's case files and gives its commands, all of which must succeed.
fn follow(page: &str) -> Desk {
    let (desk, text) = (Desk::new(), std::fs::read_to_string(format!("{ROOT}/{page}")).unwrap());
    std::os::unix::fs::symlink(format!("{ROOT}/examples"), desk.path("examples")).unwrap();
    let mut commands = 0;
    for block in text.split("```").skip(1).step_by(2) {
        if let Some((name, _)) = block.strip_prefix("ron\n// ").and_then(|rest| rest.split_once('\n')) {
            desk.write(name, &block["ron\n".len()..]);
        }
        let script = block.strip_prefix("sh\n").unwrap_or_default().replace("\\\n", "");
        for arguments in script.lines().filter_map(|line| line.strip_prefix("porepinn ")) {
            desk.succeed(arguments);
            commands += 1;
        }
    }
    assert!(commands > 0, "{page} has no commands");
    desk
}

#[test]
fn the_readme_runs() {
    assert_eq!(follow("README.md").report("flow")["status"], "converged");
}

#[test]
fn a_flow_is_reconstructed_and_its_rock_fitted() {
    let report = follow("docs/reconstruct-a-flow.md").report("channel");
    for name in ["k_fracture", "slip"] {
        assert_near(number(&report["parameters"][name]["value"]), 1.0, 0.01);
    }
}

#[test]
fn a_settlement_record_is_calibrated() {
    let desk = follow("docs/calibrate.md");
    let site = desk.report("site");
    for (name, truth) in [("cv", 3.5), ("mv", 1.2e-3)] {
        let fitted = &site["parameters"][name];
        assert_near(number(&fitted["value"]), truth, 3.0 * number(&fitted["std_error"]));
    }
    // Terzaghi's time factor for 90% is 0.848.
    assert_near(number(&site["targets"][0]["time"]), 0.848 * 9.0 / 3.5 * 365.25, 40.0);
    let determined = |run| desk.report(run)["parameters"]["lambda"]["determined"] == true;
    assert!(!determined("vague") && determined("sharp"));
}

#[test]
fn a_model_is_stated_as_text() {
    assert_eq!(follow("docs/add-a-model.md").report("leaky")["units"]["head"], "m");
}
