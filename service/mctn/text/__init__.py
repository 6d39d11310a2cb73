"""How a bundle reads text: words, subwords, GloVe and the language check."""
