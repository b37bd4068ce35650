//! Finds a model's files: in a folder that the user gives, or else on Hugging Face.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;
use std::{env, io};

use anyhow::{Context, Result, anyhow};
use indicatif::{ProgressBar, ProgressStyle};
use shapebound::io::{Reader, safetensors};
use tokenizers::models::bpe::BPE;
use tokenizers::{
    DecoderWrapper, NormalizerWrapper, PostProcessorWrapper, PreTokenizerWrapper, Tokenizer, TokenizerImpl,
};
use ureq::tls::{RootCerts, TlsConfig};

pub struct Files<'a> {
    pub repository: &'static str,
    pub folder: Option<&'a Path>,
}

impl Files<'_> {
    pub fn weights(&self) -> Result<Reader> {
        Ok(safetensors::open(self.path("model.safetensors")?)?)
    }

    pub fn tokenizer(&self) -> Result<Tokenizer> {
        self.parse_tokenizer()
    }

    /// Naming the kind of tokenizer halves the time that reading it takes, and saves memory.
    pub fn byte_pair_tokenizer(&self) -> Result<Tokenizer> {
        type BytePairs =
            TokenizerImpl<BPE, NormalizerWrapper, PreTokenizerWrapper, PostProcessorWrapper, DecoderWrapper>;
        Ok(self.parse_tokenizer::<BytePairs>()?.into())
    }

    fn parse_tokenizer<T: FromStr<Err = tokenizers::Error>>(&self) -> Result<T> {
        let path = self.path("tokenizer.json")?;
        let parse = || fs::read_to_string(&path)?.parse::<T>();
        parse().map_err(|error| anyhow!("cannot read {}: {error}", path.display()))
    }

    fn path(&self, name: &str) -> Result<PathBuf> {
        if let Some(folder) = self.folder {
            return Ok(folder.join(name));
        }
        let cache = dirs::cache_dir().context("there is no cache folder to download to; give --model-dir")?;
        let folder = cache.join("shapebound").join(self.repository);
        if !folder.join(name).exists() {
            let hub = env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into());
            let url = format!("{}/{}/resolve/main/{name}", hub.trim_end_matches('/'), self.repository);
            download(&url, &folder, name).with_context(|| {
                format!("cannot download {url} (--model-dir takes a folder with the files instead)")
            })?;
        }
        Ok(folder.join(name))
    }
}

/// The file gets its name only once it is whole.
fn download(url: &str, folder: &Path, name: &str) -> Result<()> {
    // ring builds far faster than the default provider. Installing fails only if an earlier download has done it.
    #[allow(deprecated)]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let request = ureq::get(url)
        .config()
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .timeout_connect(Some(Duration::from_secs(30)))
        .timeout_recv_response(Some(Duration::from_secs(300)));
    let body = request.build().call()?.into_body();

    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes} of {total_bytes}, {eta} left")?;
    let bar = body.content_length().map_or_else(ProgressBar::no_length, ProgressBar::new);
    let bar = bar.with_style(style).with_message(name.to_owned());
    eprintln!("downloading {url} to {}", folder.display());

    fs::create_dir_all(folder)?;
    let mut partial = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    io::copy(&mut bar.wrap_read(body.into_reader()), &mut partial)?;
    partial.persist(folder.join(name))?;
    bar.finish_and_clear();
    Ok(())
}
