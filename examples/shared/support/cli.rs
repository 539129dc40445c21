//! Flags, and one-line errors.

use std::ops::RangeInclusive;
use std::{error::Error, fmt::Display, str::FromStr};

pub type Result<T = ()> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// Ends the program with the error, if there is one.
pub fn or_exit<T>(result: Result<T>) -> T {
    result.unwrap_or_else(|error| {
        #[cfg(target_family = "wasm")]
        super::web::fail(&error.to_string());
        eprintln!("error: {error}");
        std::process::exit(1)
    })
}

/// The value of `flag`, which must be a whole number in `range`.
pub fn number<T: FromStr + PartialOrd + Display>(
    parser: &mut lexopt::Parser,
    flag: &str,
    range: RangeInclusive<T>,
) -> Result<T> {
    let text = parser.value()?.to_string_lossy().into_owned();
    let number = text.replace('_', "").parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| {
        format!(
            "{flag} takes a whole number from {} to {}, not {text:?}",
            range.start(),
            range.end()
        )
        .into()
    })
}

pub fn unexpected<T>(argument: lexopt::Arg) -> Result<T> {
    Err(format!("{}; try --help", argument.unexpected()).into())
}

pub fn help(text: &str) -> ! {
    println!("{text}");
    std::process::exit(0)
}

/// Sizes the thread pool, before anything uses it.
pub fn use_threads(threads: usize) -> Result {
    #[cfg(feature = "rayon")]
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
    if threads > 1 && !cfg!(feature = "rayon") {
        return Err("more than one thread needs the feature `rayon`".into());
    }
    Ok(())
}

/// The flags of every example that can play by itself.
#[derive(Clone, Debug, Default)]
pub struct RunFlags {
    pub seed: u64,
    pub ticks: Option<u64>,
    pub screenshot: Option<std::path::PathBuf>,
    pub headless: bool,
    pub json: bool,
}

impl RunFlags {
    /// Reads the command line. `own` is given each other long flag, and says whether it knows it.
    pub fn parse(
        usage: &str,
        mut own: impl FnMut(&str, &mut lexopt::Parser) -> Result<bool>,
    ) -> Result<Self> {
        use lexopt::Arg::{Long, Short};
        let mut flags = Self { seed: 1, ..Self::default() };
        let mut threads = None;
        #[cfg(target_family = "wasm")]
        let mut parser = lexopt::Parser::from_args(super::web::flags());
        #[cfg(not(target_family = "wasm"))]
        let mut parser = lexopt::Parser::from_args(std::env::args_os().skip(1));
        while let Some(argument) = parser.next()? {
            match argument {
                Long("seed") => flags.seed = number(&mut parser, "--seed", 0..=u64::MAX)?,
                Long("ticks") => {
                    flags.ticks = Some(number(&mut parser, "--ticks", 0..=1_000_000_000)?)
                }
                Long("threads") => threads = Some(number(&mut parser, "--threads", 1..=256)?),
                Long("screenshot") => flags.screenshot = Some(parser.value()?.into()),
                Long("headless") => flags.headless = true,
                Long("json") => flags.json = true,
                Long("help") | Short('h') => help(usage),
                Long(name) => {
                    let name = name.to_owned();
                    if !own(&name, &mut parser)? {
                        return unexpected(Long(&name));
                    }
                }
                other => return unexpected(other),
            }
        }
        threads.map_or(Ok(()), use_threads).map(|()| flags)
    }

    /// Falls back to a headless run with a picture if no window can open.
    #[cfg(feature = "macroquad")]
    pub fn or_headless(mut self, picture: &str) -> Self {
        if !self.headless && !super::window::can_open() {
            eprintln!("There is no display, so this runs headless.");
            self.headless = true;
            self.screenshot.get_or_insert_with(|| picture.into());
        }
        self
    }

    /// Writes the screenshot, if one was asked for, and says where.
    pub fn write_screenshot(&self, take: impl FnOnce() -> super::picture::Picture) -> Result {
        if let Some(path) = &self.screenshot {
            take().write(path)?;
            eprintln!("Wrote the picture to {}", std::path::absolute(path)?.display());
        }
        Ok(())
    }
}
