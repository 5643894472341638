"""A Parquet file, in its stored types."""

from pathlib import Path

import pandas as pd
import pyarrow as pa

from confoundry.data.limits import check_size
from confoundry.data.reading.columns import label_column
from confoundry.errors import InputError


def read_parquet(path: Path) -> tuple[pd.DataFrame, tuple[str, ...]]:
    from pyarrow import parquet

    try:
        metadata = parquet.read_metadata(path)
        schema = metadata.schema.to_arrow_schema()
        nested = [field.name for field in schema if pa.types.is_nested(field.type)]
        flat = [name for name in schema.names if name not in nested]
        check_size(metadata.num_rows, len(flat))
        if nested and not flat:
            raise InputError(f"{path} holds only lists and records. Spread them over columns.")
        # As dictionaries, labels take a byte or two a cell instead of their whole text.
        texts = [field.name for field in schema if field.type in (pa.string(), pa.large_string())]
        with parquet.ParquetFile(path, metadata=metadata, read_dictionary=texts) as file:
            frame = file.read(flat if nested else None).to_pandas()
    except pa.ArrowException as error:
        raise InputError(
            f"{path} is not a readable Parquet file ({error}). Save it again."
        ) from error
    # A named index may be a variable.
    is_named = any(name is not None for name in frame.index.names)
    frame = frame.reset_index(drop=not is_named, allow_duplicates=True)
    for place, (name, column) in enumerate(list(frame.items())):
        if str(name) in texts and isinstance(column.dtype, pd.CategoricalDtype):
            frame.isetitem(place, label_column(column).array)
    return frame, tuple(f"Left out {name!r}: its cells are lists or records." for name in nested)
