"""What every row shares: the cores, the models, the inputs and the running servers."""

import io
import json
import os
import random
import time
from contextlib import contextmanager
from functools import cached_property
from itertools import count

import numpy as np

import mctn
from mctn.conversation.sentences import sentence_spans
from mctn.text.glove import GLOVE_WIDTH
from mctn_training.corpora import read_corpus
from mctn_training.vectors import read_glove
from performance.loads import JSON, Load
from performance.servers import Server

GLOVE = "glove/glove.840B.300d*"
LIST_SIZE = 256
_MIX = "mosi mosei meld sst dynasent slue goemotions cebab xed tweets"
_MEETINGS = ("ami", "icsi")
_LONGEST_SENTENCE = 50
_GLOVE_SEQUENCES = 8 * LIST_SIZE


class Bench:
    """This process stays on the load's core, except in `on_server_core`."""

    def __init__(self, options, scratch, running):
        self.options, self.scratch = options, scratch
        self.load_core, self.server_core = sorted(os.sched_getaffinity(0))[-2:]
        os.sched_setaffinity(0, [self.load_core])
        self._running = running
        self._servers, self._models, self._numbers = {}, {}, count()

    @contextmanager
    def on_server_core(self):
        os.sched_setaffinity(0, [self.server_core])
        try:
            yield
        finally:
            os.sched_setaffinity(0, [self.load_core])

    def model(self, name_or_dir):
        if name_or_dir not in self._models:
            self._models[name_or_dir] = mctn.load(name_or_dir, "cpu")
        return self._models[name_or_dir]

    def server(self, command):
        """The server that `command` starts, which lives until the benchmark ends."""
        if command not in self._servers:
            server = Server(command, self.server_core, self.scratch)
            self._servers[command] = self._running.enter_context(server)
        return self._servers[command]

    def interleave(self, *runs):
        """Each run's results, from taking them in turn, so that drift falls on all alike."""
        rounds = [[run() for run in runs] for _ in range(self.options.repeats)]
        return [list(results) for results in zip(*rounds, strict=True)]

    @cached_property
    def sentences(self):
        """The corpora's validation sentences, each once, less any that would be refused."""
        rows = [row for name in _MIX.split() for row in read_corpus(name, self.options.data)]
        return self._shuffled(sorted({row.text for row in rows if row.split == "valid"}))

    @cached_property
    def chats(self):
        """Real support chats, each as a list of turns."""
        lines = (self.options.data / "chats/support.jsonl").read_bytes().splitlines()
        return [json.loads(line)["turns"] for line in lines]

    @cached_property
    def conversation(self):
        """As many sentences of meetings as of chats. Repeats stay, since real talk has them."""
        texts = [turn["text"] for chat in self.chats for turn in chat]
        chatted = [text[start:end] for text in texts for start, end in sentence_spans(text)]
        met = [row.text for name in _MEETINGS for row in read_corpus(name, self.options.data)]
        return self._shuffled(chatted + random.Random(0).sample(met, len(chatted)))

    @cached_property
    def sequences(self):
        """Some of the sentences as GloVe vectors."""
        glove = read_glove(self.options.data / GLOVE)
        vectors, unknown = dict(zip(glove.words, glove.vectors, strict=True)), glove.vectors[0] * 0
        words = map(self.model(self.options.fast).normaliser.words, self.sentences)
        arrays = (np.array([vectors.get(word, unknown) for word in each]) for each in words)
        return [array for array in arrays if array.any()][:_GLOVE_SEQUENCES]

    @cached_property
    def single_texts(self):
        return self._load(in_lists(self.sentences, 1), lambda texts: _json(text=texts[0]))

    @cached_property
    def single_remarks(self):
        return self._load(in_lists(self.conversation, 1), lambda texts: _json(text=texts[0]))

    @cached_property
    def text_lists(self):
        return self._load(in_lists(self.sentences, LIST_SIZE), lambda texts: _json(texts=texts))

    @cached_property
    def glove_json(self):
        inputs = in_lists(self.sequences[:LIST_SIZE], 1)
        return self._load(inputs, lambda sequences: _json(glove=sequences[0].tolist()))

    @cached_property
    def glove_npy(self):
        return self._load(in_lists(self.sequences, LIST_SIZE), _npy, "application/x-npy")

    def _shuffled(self, texts):
        random.Random(0).shuffle(texts)
        encode = self.model(self.options.fast).encode
        short = (text for text in texts if len(text.split()) <= _LONGEST_SENTENCE)
        return [text for text in short if isinstance(encode(text), list)]

    def _load(self, inputs, write, media_type=JSON):
        file = self.scratch / f"bodies-{next(self._numbers)}"
        return Load(inputs, [write(each) for each in inputs], file, media_type)


def in_lists(items, size):
    return [items[start : start + size] for start in range(0, len(items) - size + 1, size)]


def padded(sequences):
    """Rows of ids, or of GloVe vectors, in one array."""
    first = np.asarray(sequences[0])
    kind = np.float32 if first.shape[1:] == (GLOVE_WIDTH,) else np.int32
    array = np.zeros((len(sequences), max(map(len, sequences)), *first.shape[1:]), kind)
    for row, sequence in zip(array, sequences, strict=True):
        row[: len(sequence)] = sequence
    return array


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def _json(**body):
    return json.dumps(body).encode()


def _npy(sequences):
    file = io.BytesIO()
    np.save(file, padded(sequences))
    return file.getvalue()
