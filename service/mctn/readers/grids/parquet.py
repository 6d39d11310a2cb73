"""Parquet files, streamed by pyarrow with their columns' types kept."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from mctn.errors import InputError
from mctn.readers.grids.grid import Grid, Row
from mctn.readers.office import damaged

_BATCH_ROWS = 1024
_BUFFER_BYTES = 2**20
# Past this, a file is too large for any exact count to matter.
_LARGEST_COUNTED = 2**24


def parquet_grid(file: IO[bytes]) -> Grid:
    """A table that streams from a seekable file."""
    with _reading():
        parquet = pq.ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False)
        schema = parquet.schema_arrow
        header = schema.names

    def rows() -> Iterator[Row]:
        number = 0
        with _reading():
            for batch in parquet.iter_batches(_BATCH_ROWS, use_threads=False):
                for cells in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                    number += 1
                    yield Row(number, list(cells))

    return Grid("parquet", header, rows, schema=schema)


def parquet_text_size(data: bytes) -> int:
    """About how many characters a file's cells hold. Parquet stores a repeated text only once."""
    try:
        with _reading():
            # Only whole row groups are looked at: pyarrow aborts the process when it is asked
            # about a single column whose metadata is damaged.
            metadata = pq.read_metadata(io.BytesIO(data))
            groups = [metadata.row_group(at) for at in range(metadata.num_row_groups)]
            stored: int = sum(
                abs(g.total_byte_size) + abs(g.num_rows) * g.num_columns for g in groups
            )
            if stored > _LARGEST_COUNTED:
                return stored
            paths = [metadata.schema.column(at).path for at in range(metadata.num_columns)]
            parquet = pq.ParquetFile(io.BytesIO(data), read_dictionary=paths, pre_buffer=False)
            tables = (parquet.read_row_group(at, use_threads=False) for at in range(len(groups)))
            columns = (column for table in tables for column in table.columns)
            return sum(_characters(chunk) for column in columns for chunk in column.chunks)
    except InputError:
        return len(data)


def _characters(array: Any) -> int:
    if pa.types.is_dictionary(array.type):
        lengths = [len(str(value)) for value in array.dictionary.to_pylist()]
        counts = array.indices.drop_null().value_counts().to_pylist()
        return len(array) + sum(lengths[count["values"]] * count["counts"] for count in counts)
    if pa.types.is_struct(array.type):
        return sum(map(_characters, array.flatten()))
    return _characters(array.values) if pa.types.is_nested(array.type) else len(array)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, ValueError, OverflowError, LookupError):
        raise damaged("The Parquet file") from None
