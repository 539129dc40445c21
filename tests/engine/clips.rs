use sward::{Direction, SpriteError, prelude::*};

/// Frames of one pixel.
pub fn strip(frames: u32, seconds: f32) -> Clip {
    Clip::strip(&Texture::new(frames, 1, vec![255; frames as usize * 4]).unwrap(), frames, seconds)
        .unwrap()
}

fn played(clip: &Clip, count: usize) -> Vec<usize> {
    (0..count).map(|step| clip.frame_at(step as f64 + 0.5)).collect()
}

#[test]
fn four_directions() {
    let with = |direction| played(&strip(4, 1.0).with_direction(direction), 8);
    assert_eq!(with(Direction::Forward), [0, 1, 2, 3, 0, 1, 2, 3]);
    assert_eq!(with(Direction::Reverse), [3, 2, 1, 0, 3, 2, 1, 0]);
    assert_eq!(with(Direction::PingPong), [0, 1, 2, 3, 2, 1, 0, 1]);
    assert_eq!(with(Direction::PingPongReverse), [3, 2, 1, 0, 1, 2, 3, 2]);
    assert_eq!(played(&strip(1, 1.0).with_direction(Direction::PingPong).once(), 2), [0, 0]);
    assert_eq!(played(&strip(2, 1.0).with_direction(Direction::PingPong), 4), [0, 1, 0, 1]);
}

#[test]
fn a_clip_that_ends_stays_on_its_last_frame() {
    let bouncing = || strip(3, 1.0).with_direction(Direction::PingPong);
    for (clip, frames, seconds) in [
        (strip(3, 1.0).once(), [0, 1, 2, 2, 2, 2, 2, 2], 3.0),
        (strip(3, 1.0).with_repeat(2), [0, 1, 2, 0, 1, 2, 2, 2], 6.0),
        (bouncing().once(), [0, 1, 2, 1, 0, 0, 0, 0], 5.0),
        (strip(3, 1.0).once().with_direction(Direction::PingPong), [0, 1, 2, 1, 0, 0, 0, 0], 5.0),
        (bouncing().once().with_direction(Direction::Forward), [0, 1, 2, 2, 2, 2, 2, 2], 3.0),
        (bouncing().once().with_repeat(1), [0, 1, 2, 2, 2, 2, 2, 2], 3.0),
        (bouncing().with_repeat(1), [0, 1, 2, 2, 2, 2, 2, 2], 3.0),
        (bouncing().with_repeat(3), [0, 1, 2, 1, 0, 1, 2, 2], 7.0),
    ] {
        assert_eq!((played(&clip, 8), clip.duration()), (frames.to_vec(), seconds));
    }
}

#[test]
fn frames_have_their_own_durations_even_after_a_month() {
    let frames = [0.01, 0.03, 0.02].map(|seconds| Frame::new([0, 0, 1, 1], seconds));
    let clip = Clip::new(strip(1, 1.0).texture(), frames).unwrap();
    for start in [0.0, 30.0 * 86_400.0] {
        assert_eq!(
            [0, 1, 2, 3, 4, 5, 6].map(|step| clip.frame_at(start + f64::from(step) / 100.0)),
            [0, 1, 1, 1, 2, 2, 0]
        );
    }
}

#[test]
fn bad_clips_and_textures_name_their_fault() {
    let texture = Texture::new(4, 2, [0; 32]).unwrap();
    let message = |result: Result<Clip, SpriteError>| result.unwrap_err().to_string();
    assert_eq!(message(Clip::new(&texture, [])), "there are no frames");
    assert_eq!(message(Clip::strip(&texture, 0, 1.0)), "there are no frames");
    assert!(message(Clip::strip(&texture, 3, 1.0)).contains("does not divide"));
    assert!(message(Clip::strip(&texture, 2, f32::NAN)).contains("NaN duration"));
    assert!(
        message(Clip::new(&texture, [Frame::new([u32::MAX, 0, 2, 2], 1.0)]))
            .contains("outside its image of 4 x 2")
    );
    assert!(
        message(Clip::new(&texture, std::iter::repeat(Frame::new([0, 0, 1, 1], 1.0))))
            .contains("limit of 65536")
    );
    assert!(Texture::new(2, 2, [0; 15]).unwrap_err().to_string().contains("needs 16 bytes"));
    assert!(Texture::new(0, 2, []).is_err() && Texture::external(1, 20_000).is_err());
    assert!(
        [0.0, f32::INFINITY]
            .iter()
            .all(|&seconds| strip(2, seconds).with_repeat(u32::MAX).frame_at(1e300) < 2)
    );
}
