"""Small PDFs, written on the spot. Their font has one width for all characters: half its size."""

import hashlib
import struct

_PADDING = bytes.fromhex("28bf4e5e4e758a4164004e56fffa01082e2e00b6d0683e802f0ca9fe6453697a")  # from the standard
_NO_PERMISSIONS = -64
_FILE_ID = b"0123456789abcdef"
SCAN = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q\n"


def line(text, x=72, y=700, size=10, font="Mapped", turn="1 0 0 1"):
    """The font `Unmapped` does not say which characters it shows."""
    return f"BT /{font} {size} Tf {turn} {x} {y} Tm <{text.encode('utf-16-be').hex()}> Tj ET\n"


def lines(text, x=72, y=700, size=10, font="Mapped"):
    placed = enumerate(text.split("\n"))
    return "".join(line(words, x, y - 1.2 * size * at, size, font) for at, words in placed if words)


def pdf(*pages, password=None):
    """With a `password`, even an empty one, it is encrypted and permits nothing."""
    ranges = " ".join(f"<{high:02x}00> <{high:02x}ff> <{high:02x}00>" for high in (*range(0xD8), *range(0xE0, 0x100)))
    mapping = (
        f"begincmap 1 begincodespacerange <0000> <ffff> endcodespacerange 248 beginbfrange {ranges} endbfrange endcmap"
    )
    descriptor = "/FontName /Plain /Flags 4 /FontBBox [0 -200 500 800] /Ascent 800 /Descent -200"
    glyphs = f"<< /Type /Font /Subtype /CIDFontType2 /BaseFont /Plain /DW 500 /FontDescriptor << {descriptor} >> >>"
    font = f"/Type /Font /Subtype /Type0 /BaseFont /Plain /Encoding /Identity-H /DescendantFonts [{glyphs}]"
    fonts = f"/Mapped << {font} /ToUnicode 3 0 R >> /Unmapped << {font} >>"
    kids = " ".join(f"{4 + 2 * at} 0 R" for at in range(len(pages)))
    tree = f"/Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 600 800] /Resources << /Font << {fonts} >> >>"
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", f"<< /Type /Pages {tree} >>", mapping.encode()]
    for at, page in enumerate(pages):
        objects += [f"<< /Type /Page /Parent 2 0 R /Contents {5 + 2 * at} 0 R >>", page.encode()]
    key, encryption = (None, "") if password is None else _encryption(password)

    content = b"%PDF-1.4\n"
    table = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(content):010} 00000 n \n"
        if isinstance(body, bytes):
            stream = _rc4(hashlib.md5(key + number.to_bytes(5, "little")).digest()[:10], body) if key else body
            content += b"%d 0 obj\n<< /Length %d >>\nstream\n%s\nendstream\nendobj\n" % (number, len(stream), stream)
        else:
            content += f"{number} 0 obj\n{body}\nendobj\n".encode()
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {encryption} >>\nstartxref\n{len(content)}\n%%EOF\n"
    return content + (table + trailer).encode()


def _encryption(password):
    """The key and the trailer's entries of the standard handler's second revision."""
    user = (password.encode() + _PADDING)[:32]
    owner = _rc4(hashlib.md5((b"owner" + _PADDING)[:32]).digest()[:5], user)
    key = hashlib.md5(user + owner + struct.pack("<i", _NO_PERMISSIONS) + _FILE_ID).digest()[:5]
    handler = f"/Filter /Standard /V 1 /R 2 /P {_NO_PERMISSIONS} /O <{owner.hex()}> /U <{_rc4(key, _PADDING).hex()}>"
    return key, f"/Encrypt << {handler} >> /ID [<{_FILE_ID.hex()}> <{_FILE_ID.hex()}>]"


def _rc4(key, content):
    state, j = list(range(256)), 0
    for i in range(256):
        j = (j + state[i] + key[i % len(key)]) % 256
        state[i], state[j] = state[j], state[i]
    result, i, j = bytearray(), 0, 0
    for byte in content:
        i = (i + 1) % 256
        j = (j + state[i]) % 256
        state[i], state[j] = state[j], state[i]
        result.append(byte ^ state[(state[i] + state[j]) % 256])
    return bytes(result)
