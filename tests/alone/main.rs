//! A program that uses only the judge. scripts/test-alone runs it as bare WebAssembly, where any use
//! of a file, a thread or a clock would stop it.

use raygauge::{CpuTracer, Grader, Hit, Result, Settings, grade_fn};

fn main() -> Result<()> {
    let mut settings = Settings::default();
    settings.kernel = "exact".parse()?;
    Grader::new(&mut CpuTracer::default(), &settings)
        .finish()?
        .assert_passed();

    let blind = grade_fn(|_, rays, _| vec![Hit::MISS; rays.len()])?;
    assert_eq!(blind.checks[0].bug, Some("no-front-hits"));
    assert!(blind.to_string().contains("let ray = Ray::new("));
    Ok(())
}
