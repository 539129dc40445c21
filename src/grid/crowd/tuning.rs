//! The constants of the crowd solver.
//!
//! Lengths are in a row's radii. So are times: they are measured by how far the row has tried to walk, which makes the rules the same
//! at any speed and tick rate.

// ---- Queueing ----

/// A follower stops at an overlap of this share of the two radii. Less makes the flow through a door depend more on the tick rate.
pub(super) const STOPPING_DEPTH: f32 = 0.2;
/// Rows with one goal are mates unless the cosine between their headings is below this. They come to a door from both sides.
pub(super) const SAME_GOAL_COSINE: f32 = -0.5;
/// Rows with different goals are mates only above this cosine, which is that of just over 45°. With less, a row would wait behind a jam
/// that it only has to cross. With more, squads at one shut gate would push through each other for ever.
pub(super) const SAME_WAY_COSINE: f32 = 0.7;
/// A row with over this many times the mass of its mate leads, wherever it stands. As it walks, it does not feel such a stranger either.
pub(super) const MUCH_HEAVIER: f32 = 8.0;

// ---- Passing ----

/// The share of its step that a blocked row takes sideways.
pub(super) const VEER: f32 = 0.7;
/// A row that is hardly slowed still veers as if it had lost this share of its step.
pub(super) const LEAST_VEER: f32 = 0.3;
/// The sine of the angle within which a stranger counts as dead ahead. Everyone passes those on the same side, which forms lanes.
pub(super) const LANE_BIAS: f32 = 0.3;
/// Above this cosine a row is squarely behind a leader that has stopped, and steps out. A file would otherwise stay a file at its goal.
pub(super) const IN_LINE_COSINE: f32 = 0.9;
/// Within this distance of its goal a row does not step out of line, since it would circle the goal for ever.
pub(super) const NEAR_GOAL: f32 = 8.0;
/// Touching a stranger raises frustration to at least this. The row then keeps to its lane for that distance.
pub(super) const LEAST_FRUSTRATION: f32 = 2.0;
/// From this frustration on, a row forces its way.
pub(super) const FORCING: f32 = 12.0;
/// The frustration of a row that is forcing. The margin keeps it so from one stranger to the next.
pub(super) const MOST_FRUSTRATION: f32 = 16.0;

// ---- Arriving and resting ----

/// Within this distance of its goal a row is parked. Two rows that touch across a goal are then never strangers.
pub(super) const AT_GOAL: f32 = 2.2;
/// Within this distance of its goal a row has nothing to gain by forcing its way.
pub(super) const CLOSE_ENOUGH: f32 = 0.5;
/// Within this share of its step from its goal, a row has none left to take.
pub(super) const ON_GOAL: f32 = 0.01;
/// A standing row takes up a goal that is within this share of their two radii from it, squared.
pub(super) const COVERS_GOAL: f32 = 0.8;
/// How far a row can be moved from those who are parked at its goal, and still wait behind any parked row. Two crowds whose goals are
/// close together would otherwise never stop pushing through each other.
pub(super) const HOME_RANGE: f32 = 7.75;
/// A row that goes further than this from its anchor has got somewhere.
pub(super) const LEASH: f32 = 1.0;
/// So has one that goes this far along its heading. A queue then soon starts to move, while a row that only shuffles sideways comes to
/// rest.
pub(super) const ADVANCE: f32 = 0.25;
/// A row that has got nowhere for this long is still.
pub(super) const STILL_AFTER: f32 = 3.0;
/// After this long a row that is not parked forces its way, whoever is ahead. A stranger beside it may be holding it from a door.
pub(super) const STUCK_AFTER: f32 = 7.5;
/// After this long a row stops looking for more room, and keeps to its route. Rows that are stuck then agree on who is ahead.
pub(super) const GIVES_UP_AFTER: f32 = 2.0;
/// The same for one that is parked. Those at the edge of a crowd at its goal have that long to work round it, or the crowd would keep
/// the shape of the stream that it came in.
pub(super) const PARKED_GIVES_UP_AFTER: f32 = 5.0;
/// A follower sleeps this long after it has both given up and become still, or has been woken. One whose way has opened leaves in that
/// time.
pub(super) const SLEEPS_AFTER: f32 = 1.0;
/// What one call counts for at least, for a parked row. Its step is no measure of time.
pub(super) const LEAST_TICK: f32 = 0.125;
/// What one call counts for at most, so that a fast row is not still after a single one.
pub(super) const MOST_TICK: f32 = 0.5;
/// Two steps are the same if their cosine is above this, and neither is over [`SAME_STEP_RATIO`] times the other.
pub(super) const SAME_STEP_COSINE: f32 = 0.9;
/// It leaves room for a time step that varies.
pub(super) const SAME_STEP_RATIO: f32 = 3.0;
/// A row is woken by a restless one that overlaps it by this share of their radii.
pub(super) const WAKING_DEPTH: f32 = 0.02;
/// A row does not sleep with any stranger this deep in it.
pub(super) const SLEEPLESS_DEPTH: f32 = 0.3;

// ---- Heaps ----
// A row's *load* is the sum of its overlaps, each as a share of the two radii.

/// At this load a row starts to *spill*: it drifts in a direction of its own. Pushes alone would take a time that grows with the heap's
/// area.
pub(super) const HEAPED: f32 = 3.0;
/// Below this load it stops. That is about the load of a crowd at rest.
pub(super) const CRAMPED: f32 = 0.7;
/// At this load the search for a row's contacts ends, which bounds its cost. It then only drifts.
pub(super) const SATURATED: f32 = 6.0;
/// How far the quickest rows of a heap drift in one call.
pub(super) const DRIFT: f32 = 1.0 / 3.0;
/// How far a spilling row is pushed at most. More would stir a heap up, and leave its middle dense.
pub(super) const SPILLING_PUSH: f32 = 0.25;
/// With more equal discs than this to a cell, those are a heap.
pub(super) const HEAPED_CELL: usize = 16;

// ---- Mass ----

/// Finite masses are held within this factor of 1, so that no sum or product of them overflows.
pub(super) const MOST_MASS: f32 = 1e10;
/// What stands for an infinite mass.
pub(super) const IMMOVABLE: f32 = 1e30;
