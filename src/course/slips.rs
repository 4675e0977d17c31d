//! The usual slips, each as a change to the model and as words for the student. The words say what goes wrong and
//! where to look, and never give the line to write.

use glam::DVec3;
use itertools::{Itertools, iproduct};

use super::checks::{EXACT_EDGES, FRONT_FACES, MISSES, STRIDE};
use super::model::{CROSS_PRODUCTS, DIFFERENCES, FORMULA, Keeps, Model, Operand, OperandTable};
use super::submission::Form;
use crate::geometry::ray::WideRay;

/// A bug that has been found.
#[derive(Debug, Clone, PartialEq)]
pub struct Mistake {
    pub name: &'static str,
    /// The check whose weight it costs, however many others it trips.
    pub check: &'static str,
    pub text: String,
}

pub fn mistake(name: &'static str, check: &'static str, text: impl Into<String>) -> Mistake {
    Mistake {
        name,
        check,
        text: text.into(),
    }
}

/// One way of making a mistake.
pub struct UsualSlip {
    pub mistake: Mistake,
    pub make: Box<dyn Fn(&mut Model)>,
}

impl Mistake {
    fn by(&self, make: impl Fn(&mut Model) + 'static) -> UsualSlip {
        UsualSlip {
            mistake: self.clone(),
            make: Box::new(make),
        }
    }
}

/// Of two that fit equally well, the earlier is named.
pub fn slips_of(form: Form) -> Vec<UsualSlip> {
    let mut slips = Vec::new();
    if form == Form::Shader {
        slips.extend(in_buffers());
    }
    slips.extend(in_interval(form));
    if form.has_own_loop() {
        slips.extend(in_loop());
    }
    slips.extend(in_determinant());
    slips.extend(in_edges());
    slips.extend(in_formula());
    slips
}

/// Six to a decade.
fn between(low: i32, high: i32) -> impl Iterator<Item = f64> {
    (6 * low..6 * high).map(|step| libm::exp10(f64::from(step) / 6.0))
}

fn in_buffers() -> Vec<UsualSlip> {
    let vertex = mistake(
        "vertex-stride",
        STRIDE,
        "It reads the vertices from the wrong bytes, so its triangles are scrambled. Count the bytes that one vertex takes in the buffer, and those that your declaration gives it.",
    );
    let triangle = mistake(
        "triangle-stride",
        STRIDE,
        "It reads the triangles from the wrong bytes, so they join the wrong vertices. Count where each field of a triangle lies in the buffer, and where your declaration puts it.",
    );
    let indices = mistake(
        "ignores-indices",
        STRIDE,
        "It takes the vertices three at a time, in the order of their buffer. A triangle may name any three.",
    );
    let beyond = mistake(
        "one-too-many",
        STRIDE,
        "It goes on beyond the last triangle. Look at where its loop ends.",
    );
    let mut slips = vec![
        indices.by(|model| model.follows_indices = false),
        beyond.by(|model| model.visits = |count| 0..count + 1),
    ];
    // The material comes first, with and without the padding that std430 puts before a uvec3.
    for (words, index_word) in [(4, 1), (8, 4)] {
        slips.push(
            triangle
                .by(move |model| (model.triangle_words, model.index_word) = (words, index_word)),
        );
    }
    // A field too few, or one too many.
    for words in [3, 8] {
        slips.push(vertex.by(move |model| model.vertex_words = words));
        slips.push(triangle.by(move |model| model.triangle_words = words));
    }
    slips
}

fn in_loop() -> Vec<UsualSlip> {
    let keeps =
        |name, text, keeps| mistake(name, "closest", text).by(move |model| model.keeps = keeps);
    let skips = mistake(
        "skips-a-triangle",
        "closest",
        "It never hits the first or the last triangle. Look at where its loop begins and ends.",
    );
    vec![
        keeps(
            "keeps-last-hit",
            "Of several hits it keeps the last in the list, and not the closest. What should the loop remember from each hit?",
            Keeps::Last,
        ),
        keeps(
            "keeps-first-hit",
            "It stops at the first triangle that it hits. A later one in the list may be closer.",
            Keeps::First,
        ),
        keeps(
            "keeps-farthest-hit",
            "Of several hits it keeps the farthest. Look at how it compares two distances.",
            Keeps::Farthest,
        ),
        keeps(
            "forgets-hits",
            "Only the last triangle counts, because a miss replaces the hit that was found before it.",
            Keeps::LastAnswer,
        ),
        skips.by(|model| model.visits = |count| 1..count),
        skips.by(|model| model.visits = |count| 0..count - 1),
    ]
}

fn in_interval(form: Form) -> Vec<UsualSlip> {
    let behind = mistake(
        "hits-behind-origin",
        "behind-origin",
        "It hits triangles that are behind the ray. Which values of t are on the ray, and which only on its line?",
    );
    let t_min = mistake(
        "ignores-t-min",
        "t-min",
        "It rejects hits behind the origin, but reports those before tMin. A ray need not begin at t = 0.",
    );
    let t_max = mistake(
        "ignores-t-max",
        "t-max",
        "It reports hits beyond tMax. In a loop, a farther triangle can then hide a nearer one.",
    );
    let both = mistake(
        "ignores-interval",
        "behind-origin",
        "It reports hits before tMin and beyond tMax. Only the part of the ray between those two counts.",
    );
    let reversed = mistake(
        "reversed-interval",
        FRONT_FACES,
        "It hits only outside the ray's interval. Its test of t is the wrong way round.",
    );
    let anywhere: fn(f64, f64) -> bool = |_, _| true;
    let ahead: fn(f64, f64) -> bool = |t, _| t > 0.0;
    let mut slips = vec![
        behind.by(move |model| model.is_after_start = anywhere),
        t_min.by(move |model| model.is_after_start = ahead),
        reversed.by(|model| model.inverts_interval = true),
        reversed.by(|model| model.is_after_start = |t, t_min| t <= t_min),
        reversed.by(|model| model.is_before_end = |t, t_max| t >= t_max),
    ];
    // `tMin <= t <= tMax` compares a truth value with tMax.
    slips.push(both.by(move |model| {
        model.is_after_start = anywhere;
        model.is_before_end = |t, t_max| f64::from(t >= 0.0) <= t_max;
    }));
    let mut endless: Vec<fn(&mut Model)> = vec![|model| model.is_before_end = |_, _| true];
    if form.has_own_loop() {
        endless.push(|model| model.keeps = Keeps::NearestAnywhere);
    }
    slips.extend(endless.iter().map(|&make| t_max.by(make)));
    slips.extend(iproduct!(endless, [anywhere, ahead]).map(|(make, start)| {
        both.by(move |model| {
            make(model);
            model.is_after_start = start;
        })
    }));
    slips
}

fn in_determinant() -> Vec<UsualSlip> {
    let backs = mistake(
        "culls-backs",
        "back-faces",
        "It misses every triangle that it sees from behind. Which sign does the determinant have there, and what does your test for parallel rays make of that?",
    );
    let fronts = mistake(
        "culls-fronts",
        FRONT_FACES,
        "It hits only the triangles that it sees from behind. The determinant can have either sign, and both sides count.",
    );
    let unsigned = mistake(
        "unsigned-determinant",
        "back-faces",
        "It is right for the front of a triangle, but from behind its weights and t have the wrong sign. Which steps need the sign of the determinant?",
    );
    let large = mistake(
        "large-threshold",
        "small-triangles",
        "It takes rays for parallel although they are not, and so loses small triangles. Its threshold for the determinant is far above the course's 1e-7.",
    );
    let normalises = mistake(
        "normalises-direction",
        "direction-length",
        "Its t is a distance. But t counts lengths of the direction as it is given, and that need not be 1.",
    );
    let undivided = mistake(
        "not-divided",
        FRONT_FACES,
        "Its weights or its t grow with the size of the triangle. Look at what the determinant is needed for, after the test for parallel rays.",
    );
    let mut slips = vec![
        backs.by(|model| model.is_crossing = |det, threshold| det >= threshold),
        fronts.by(|model| model.is_crossing = |det, threshold| -det >= threshold),
        unsigned.by(|model| model.factors = |det| [1.0 / det.abs(); 3]),
        normalises.by(|model| model.normalises = true),
    ];
    let factors: [fn(f64) -> [f64; 3]; 6] = [
        |det| [1.0, 1.0 / det, 1.0 / det],
        |det| [1.0 / det, 1.0, 1.0 / det],
        |det| [1.0 / det, 1.0 / det, 1.0],
        |det| [1.0, 1.0, 1.0 / det],
        |_| [1.0; 3],
        |det| [det; 3],
    ];
    slips.extend(factors.map(|factors| undivided.by(move |model| model.factors = factors)));
    slips.extend(
        between(-6, 0)
            .take_while(|&threshold| threshold < 0.2)
            .map(|threshold| large.by(move |model| model.threshold = threshold)),
    );
    slips
}

fn in_edges() -> Vec<UsualSlip> {
    const EDGES: [&str; 3] = ["a to c", "a to b", "b to c"];
    let parallelogram = mistake(
        "parallelogram",
        MISSES,
        "It hits a parallelogram, which has the triangle as one half. Each of its weights for b and c is in range there, but what of the weight of a?",
    );
    let unbounded = mistake(
        "missing-edge-test",
        MISSES,
        "It hits the triangle's plane beyond more than one edge. No weight of a point in the triangle is negative.",
    );
    let fat = mistake(
        "fat-triangles",
        "near-edges",
        "It hits a little outside the edges, so every triangle is too large. The tests of the weights need no tolerance.",
    );
    let thin = mistake(
        "thin-triangles",
        "near-edges",
        "It misses a little inside the edges, which leaves gaps in a mesh. The tests of the weights need no tolerance.",
    );
    let mut slips = vec![parallelogram.by(|model| {
        model.edges[2] = |_| true;
        model.caps = [1.0; 2];
    })];
    // Right tests differ in which needless comparisons they have, and those show once another is missing.
    let mut leave_out = |mistake: &Mistake, edges: Vec<usize>| {
        for caps in [Model::RIGHT.caps, [f64::INFINITY; 2], [1.0; 2]] {
            let edges = edges.clone();
            if edges != [2] || caps != [1.0; 2] {
                slips.push(mistake.by(move |model| {
                    edges.iter().for_each(|&edge| model.edges[edge] = |_| true);
                    model.caps = caps;
                }));
            }
        }
    };
    let mut reversed = Vec::new();
    for (place, edge) in EDGES.iter().enumerate() {
        let missing = mistake(
            unbounded.name,
            MISSES,
            format!(
                "It hits the triangle's plane beyond the edge from {edge}. Which weight is negative there?"
            ),
        );
        let wrong_way = mistake(
            "reversed-edge-test",
            FRONT_FACES,
            format!(
                "It hits only on the outer side of the edge from {edge}. One of its comparisons of a weight is the wrong way round."
            ),
        );
        leave_out(&missing, vec![place]);
        reversed.push(wrong_way.by(move |model| model.edges[place] = |weight| weight <= 0.0));
    }
    (0..3)
        .powerset()
        .filter(|edges| edges.len() > 1)
        .for_each(|edges| leave_out(&unbounded, edges));
    slips.extend(reversed);
    for (margin, of_a) in iproduct!(between(-4, -1), [1.0, 0.0]) {
        let margins = [margin, margin, of_a * margin];
        slips.push(fat.by(move |model| model.margins = margins));
        slips.push(thin.by(move |model| model.margins = margins.map(|margin| -margin)));
    }
    slips
}

/// These show only where a ray goes exactly through an edge.
pub fn open_edges() -> Vec<UsualSlip> {
    let open = mistake(
        "open-edges",
        EXACT_EDGES,
        "It misses rays that go exactly through an edge, so they slip between two triangles. A weight of 0 is still inside.",
    );
    let leaving_out = |places: Vec<usize>| {
        open.by(move |model| {
            places
                .iter()
                .for_each(|&place| model.edges[place] = |weight| weight > 0.0)
        })
    };
    (0..3).powerset().skip(1).map(leaving_out).collect()
}

/// Each step with its operands exchanged, or with a wrong vector for one of them.
fn in_formula() -> Vec<UsualSlip> {
    use Operand::{A, B, C, Direction, E1, E2, Origin, P, Q, S, Zero};
    let mut formulas = Vec::new();
    let mut change = |steps: &[usize], make: &dyn Fn(&mut [Operand; 2])| {
        let mut formula = FORMULA;
        steps.iter().for_each(|&step| make(&mut formula[step]));
        formulas.push(formula);
    };
    for step in DIFFERENCES.chain(CROSS_PRODUCTS) {
        change(&[step], &|operands| operands.reverse());
    }
    // A student who has one operation the wrong way round may have it so each time.
    for steps in [&[0, 1][..], &[0, 1, 2], &[3, 4]] {
        change(steps, &|operands| operands.reverse());
    }
    for (step, side) in iproduct!(0..FORMULA.len(), 0..2) {
        let others: &[Operand] = match step {
            _ if DIFFERENCES.contains(&step) => &[Zero, A, B, C, Origin, Direction],
            _ if CROSS_PRODUCTS.contains(&step) => &[Origin, Direction, E1, E2, S],
            _ => &[Origin, Direction, E1, E2, S, P, Q],
        };
        for &other in others {
            change(&[step], &|operands| operands[side] = other);
        }
    }
    let slip = |formula| Some(of_formula(formula)?.by(move |model| model.formula = formula));
    let mut slips = Vec::from_iter(formulas.into_iter().filter_map(slip));
    let negative_t = wrong_sign("t");
    slips.push(negative_t.by(|model| model.factors = |det| [1.0 / det, 1.0 / det, -1.0 / det]));
    slips.push(negative_t.by(|model| model.mirrors_point = true));
    let cross = mistake(
        "wrong-cross-product",
        FRONT_FACES,
        "Its cross product has the wrong sign in one component. Try it on two of the axes, for which you know the answer.",
    );
    slips.extend(
        DVec3::AXES.map(|axis| cross.by(move |model| model.cross_signs = 1.0 - 2.0 * axis)),
    );
    slips
}

/// Formulas that answer alike cannot be told apart, so it is described by the values that it gets wrong.
fn of_formula(formula: OperandTable) -> Option<Mistake> {
    const NAMES: [&str; 3] = ["the weight of b", "the weight of c", "t"];
    let ray = WideRay {
        origin: DVec3::new(2.0, -3.0, 5.0),
        direction: DVec3::new(-7.0, 11.0, -13.0),
        t_min: 0.0,
        t_max: 1.0,
    };
    let corners = [[17.0, 1.0, -19.0], [-4.0, 23.0, 6.0], [9.0, -8.0, 29.0]].map(DVec3::from);
    let right = Model::RIGHT.values(&ray, corners);
    let own = Model {
        formula,
        ..Model::RIGHT
    }
    .values(&ray, corners);
    let is_times = |place: usize, factor: f64| (own[place] / right[place] - factor).abs() < 1e-9;
    let wrong = Vec::from_iter((1..4).filter(|&place| !is_times(place, 1.0)));
    let (&last, others) = wrong.split_last()?;
    let others = others.iter().map(|&place| NAMES[place - 1]).join(", ");
    let names = [&others, NAMES[last - 1]]
        .iter()
        .filter(|part| !part.is_empty())
        .join(" and ");
    Some(match wrong.iter().all(|&place| is_times(place, -1.0)) {
        true => wrong_sign(&names),
        false => mistake(
            "wrong-vector",
            FRONT_FACES,
            format!(
                "It computes a wrong value for {names}, because one step takes the wrong vector. Hold each difference and each product against the derivation."
            ),
        ),
    })
}

fn wrong_sign(names: &str) -> Mistake {
    mistake(
        "wrong-sign",
        FRONT_FACES,
        format!(
            "It gets the wrong sign for {names}. In a difference and in a cross product, the order of the two vectors matters."
        ),
    )
}
