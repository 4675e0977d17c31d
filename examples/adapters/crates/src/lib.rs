//! What the adapters share: raygauge's text files, and the clock.

use std::error::Error;
use std::fmt::Write;
use std::hint::black_box;
use std::str::FromStr;
use std::time::Instant;

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SAMPLES: usize = 7;

pub struct Ray {
    pub origin: [f32; 3],
    pub direction: [f32; 3],
    pub t_min: f32,
    pub t_max: f32,
}

#[derive(Clone, Copy)]
pub enum Query {
    Closest,
    Shadow,
    Crossings,
}

/// What a tracer says of one ray, as cells of a hits file.
pub trait Answer {
    const COLUMNS: &str;
    fn cells(&self) -> String;
}

impl Answer for bool {
    const COLUMNS: &str = "blocked";
    fn cells(&self) -> String {
        self.to_string()
    }
}

/// How many triangles the ray crosses.
impl Answer for usize {
    const COLUMNS: &str = "count";
    fn cells(&self) -> String {
        self.to_string()
    }
}

/// A triangle's number, t, and u and v if the library gives them.
impl Answer for Option<(usize, f32, Option<[f32; 2]>)> {
    const COLUMNS: &str = "primitive,t,u,v";
    fn cells(&self) -> String {
        match self {
            Some((number, t, Some([u, v]))) => format!("{number},{t},{u},{v}"),
            Some((number, t, None)) => format!("{number},{t},,"),
            None => ",,,".into(),
        }
    }
}

pub struct Job {
    pub vertices: Vec<[f32; 3]>,
    pub faces: Vec<[u32; 3]>,
    pub rays: Vec<Ray>,
    pub query: Query,
    pub culls: bool,
    hits_path: String,
    times_path: String,
}

impl Job {
    pub fn from_arguments() -> Result<Self> {
        let arguments = Vec::from_iter(std::env::args().skip(1));
        let [scene, rays, hits_path, times_path, words @ ..] = &arguments[..] else {
            return Err("give it {scene} {rays} {hits} {times} {query} {cull}".into());
        };
        let scene = std::fs::read_to_string(scene)?;
        let lines_of = |kind| {
            scene
                .lines()
                .filter_map(move |line| line.strip_prefix(kind))
        };
        // An OBJ file counts its vertices from 1.
        let face = |line| Ok(numbers(line)?.map(|vertex: u32| vertex - 1));
        let ray = |line| {
            let [_, ox, oy, oz, dx, dy, dz, t_min, t_max] = numbers(line)?;
            Ok(Ray {
                origin: [ox, oy, oz],
                direction: [dx, dy, dz],
                t_min,
                t_max,
            })
        };
        let rays = std::fs::read_to_string(rays)?;
        let query = words.iter().find_map(|word| match word.as_str() {
            "shadow" => Some(Query::Shadow),
            "crossings" => Some(Query::Crossings),
            _ => None,
        });
        Ok(Self {
            vertices: lines_of("v ").map(numbers).collect::<Result<_>>()?,
            faces: lines_of("f ").map(face).collect::<Result<_>>()?,
            rays: rays.lines().skip(1).map(ray).collect::<Result<_>>()?,
            query: query.unwrap_or(Query::Closest),
            culls: words.iter().any(|word| word == "back"),
            hits_path: hits_path.clone(),
            times_path: times_path.clone(),
        })
    }

    /// Traces every ray on one thread, once to warm up and then for each sample, and writes both files.
    pub fn answer<A: Answer>(&self, build_ms: f64, trace: impl Fn(&Ray) -> A) -> Result<()> {
        let trace_all = || Vec::from_iter(black_box(&self.rays).iter().map(&trace));
        let mut hits = format!("ray,{}\n", A::COLUMNS);
        for (number, answer) in trace_all().iter().enumerate() {
            writeln!(hits, "{number},{}", answer.cells())?;
        }
        let trace_ms = [(); SAMPLES].map(|()| timed(trace_all).1);
        let times = format!(
            r#"{{"build_ms": {build_ms}, "trace_ms": {trace_ms:?}, "device": "cpu", "threads": 1}}"#
        );
        std::fs::write(&self.hits_path, hits)?;
        Ok(std::fs::write(&self.times_path, times)?)
    }
}

fn numbers<T: FromStr + Copy, const COUNT: usize>(line: &str) -> Result<[T; COUNT]> {
    let cells: Option<Vec<T>> = line
        .split([' ', ','])
        .map(|cell| cell.parse().ok())
        .collect();
    let array = cells.and_then(|cells| cells.try_into().ok());
    Ok(array.ok_or_else(|| format!("`{line}` is not {COUNT} numbers"))?)
}

/// The result of `work`, and the milliseconds that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    let result = black_box(work());
    (result, 1e3 * start.elapsed().as_secs_f64())
}

/// Tells raygauge that the library cannot be asked this.
pub fn unsupported(reason: &str) -> ! {
    eprintln!("{reason}");
    std::process::exit(77)
}
