//! Runs sward's loaders, which read files as they go, on Bevy's asset sources, which are async.

use bevy::asset::io::{AssetReaderError, Reader};
use bevy::asset::{AssetPath, LoadContext, ReadAssetBytesError};
use bevy::prelude::*;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, mpsc};
use std::{io, path::PathBuf, thread};
use sward::{AssetError, Source};

/// Makes something of the file with this name.
type Read<T> = fn(&mut sward::Assets, &str) -> Result<T, AssetError>;

/// A file's bytes, or why there are none, in a form that can be given again.
type File = Result<Vec<u8>, (io::ErrorKind, String)>;

/// A source that is a function.
struct Ask<F>(F);

impl<F: Fn(&str) -> File + 'static> Source for Ask<F> {
    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        self.0(name).map_err(|(kind, message)| io::Error::new(kind, message))
    }
}

/// Each file that `read` asks for becomes a dependency, so that editing it reloads the asset.
pub(crate) async fn load<T: Send + 'static>(
    reader: &mut dyn Reader,
    context: &mut LoadContext<'_>,
    read: Read<T>,
) -> Result<T> {
    let name = context.path().path().to_string_lossy().replace('\\', "/");
    let mut own = Vec::new();
    reader.read_to_end(&mut own).await?;
    let mut files = BevyFiles { context, name: &name, own };
    match on_a_thread(&name, read, &mut files).await {
        Some(result) => result,
        None => Ok(by_retrying(&name, read, &mut files).await?),
    }
}

trait Files {
    async fn fetch(&mut self, name: &str) -> File;
}

struct BevyFiles<'a, 'b> {
    context: &'a mut LoadContext<'b>,
    /// The asset's own file, which Bevy has opened already.
    name: &'a str,
    own: Vec<u8>,
}

impl Files for BevyFiles<'_, '_> {
    async fn fetch(&mut self, name: &str) -> File {
        if name == self.name {
            return Ok(self.own.clone());
        }
        let source = self.context.path().source().clone_owned();
        let path = AssetPath::from_path_buf(PathBuf::from(name)).with_source(source);
        self.context.read_asset_bytes(path).await.map_err(|error| {
            let is_absent = matches!(
                error,
                ReadAssetBytesError::AssetReaderError(AssetReaderError::NotFound(_))
            );
            (
                if is_absent { io::ErrorKind::NotFound } else { io::ErrorKind::Other },
                error.to_string(),
            )
        })
    }
}

/// The loader runs once, and waits for each file. It gives `None` where there are no threads.
async fn on_a_thread<T: Send + 'static>(
    name: &str,
    read: Read<T>,
    files: &mut impl Files,
) -> Option<Result<T>> {
    enum Message<T> {
        Wants(String),
        Done(Result<T, AssetError>),
    }
    let (send, messages) = async_channel::unbounded();
    let (reply, replies) = mpsc::channel();
    let (name, ask) = (name.to_owned(), send.clone());
    let work = move || {
        let source = Ask(move |name: &str| {
            _ = ask.try_send(Message::Wants(name.into()));
            replies.recv().unwrap_or_else(|_| {
                Err((io::ErrorKind::Interrupted, "the load was given up".into()))
            })
        });
        _ = send.try_send(Message::Done(read(&mut sward::Assets::new(source), &name)));
    };
    thread::Builder::new().name("sward loader".into()).spawn(work).ok()?;
    loop {
        match messages.recv().await {
            Ok(Message::Wants(name)) => _ = reply.send(files.fetch(&name).await),
            Ok(Message::Done(result)) => return Some(result.map_err(Into::into)),
            Err(_) => return Some(Err("the loader panicked".into())),
        }
    }
}

/// For the web. The loader starts again after each file that it lacks.
async fn by_retrying<T>(
    name: &str,
    read: Read<T>,
    files: &mut impl Files,
) -> Result<T, AssetError> {
    // `None` is a file that has been asked for and not yet fetched.
    let known = Arc::new(Mutex::new(HashMap::<String, Option<File>>::new()));
    let lock = || known.lock().expect("nothing panics while it is held");
    loop {
        let shared = known.clone();
        let source = Ask(move |name: &str| {
            let file = shared
                .lock()
                .expect("nothing panics while it is held")
                .entry(name.into())
                .or_default()
                .clone();
            file.unwrap_or_else(|| Err((io::ErrorKind::WouldBlock, String::new())))
        });
        let result = read(&mut sward::Assets::new(source), name);
        let lacked: Vec<_> = lock()
            .iter()
            .filter(|(_, file)| file.is_none())
            .map(|(name, _)| name.clone())
            .collect();
        if lacked.is_empty() {
            return result;
        }
        for name in lacked {
            let file = files.fetch(&name).await;
            lock().insert(name, Some(file));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The demo's assets, with the names that were asked for.
    struct Folder(Vec<String>);

    impl Files for Folder {
        async fn fetch(&mut self, name: &str) -> File {
            self.0.push(name.into());
            std::fs::read(format!("../../assets/{name}"))
                .map_err(|error| (error.kind(), error.to_string()))
        }
    }

    #[test]
    fn with_no_threads_each_file_is_fetched_once() {
        let count: Read<usize> = |store, name| Ok(store.get::<sward::Sheet>(name)?.frames().len());
        let mut folder = Folder(Vec::new());
        let frames = bevy::tasks::block_on(by_retrying("meadow.json", count, &mut folder)).unwrap();
        assert_eq!(folder.0, ["meadow.json", "meadow.png"]);
        let mut store = sward::Assets::new(sward::Folder::new("../../assets"));
        assert_eq!(frames, count(&mut store, "meadow.json").unwrap());

        let error =
            bevy::tasks::block_on(by_retrying("moor.json", count, &mut folder)).unwrap_err();
        assert!(error.to_string().contains("cannot read moor.json"), "{error}");
    }
}
