//! Both models take text a word at a time, each word encoded alone.

use serde_json::{Map, json};
use skipline_models::{ModelError, ModelFile};
use tokenizers::{EncodeOptions, Override};

pub struct Tokenizer {
    inner: tokenizers::Tokenizer,
    file: ModelFile,
}

impl Tokenizer {
    pub fn from_json(file: &ModelFile) -> Result<Self, ModelError> {
        Self::new(&file.read()?, file)
    }

    /// Lower-case WordPiece, from a `vocab.txt`. Also gives the ids of `[CLS]`, `[SEP]` and `[PAD]`.
    pub fn from_vocabulary(file: &ModelFile) -> Result<(Self, [u32; 3]), ModelError> {
        let text = String::from_utf8(file.read()?.into_owned()).map_err(|error| file.error(error))?;
        let vocabulary = Map::from_iter(text.lines().zip(0u32..).map(|(piece, id)| (piece.to_owned(), id.into())));
        let id = |piece| {
            let id = vocabulary.get(piece).and_then(serde_json::Value::as_u64);
            id.map(|id| id as u32).ok_or_else(|| file.error(format!("not a WordPiece vocabulary: it has no {piece}")))
        };
        let special = [id("[CLS]")?, id("[SEP]")?, id("[PAD]")?];
        let definition = json!({
            "version": "1.0",
            "added_tokens": [],
            "normalizer": {"type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true,
                           "strip_accents": null, "lowercase": true},
            "pre_tokenizer": {"type": "BertPreTokenizer"},
            "model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
                      "max_input_chars_per_word": 100, "vocab": vocabulary},
        });
        Ok((Self::new(definition.to_string().as_bytes(), file)?, special))
    }

    fn new(definition: &[u8], file: &ModelFile) -> Result<Self, ModelError> {
        let inner =
            tokenizers::from_bytes(definition).map_err(|error| file.error(format!("not a tokenizer ({error})")))?;
        Ok(Self { inner, file: file.clone() })
    }

    pub fn encode(&self, word: &str) -> Result<Vec<u32>, ModelError> {
        let mut options = EncodeOptions::no_specials();
        (options.padding, options.truncation) = (Override::Off, Override::Off);
        let encodings = self.inner.encode(word, &options).wait().map_err(|error| self.file.error(error))?;
        Ok(encodings.iter().flat_map(|encoding| encoding.ids()).copied().collect())
    }
}
