"""The checksum that frames records in TFRecord and summary files."""


def masked_crc(content: bytes) -> int:
    """CRC-32C, rotated and shifted so that content which holds checksums still checks well."""
    import google_crc32c

    crc = google_crc32c.value(content)
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF
