"""What network_test.sh looks at its own network with.

probe.py ports ADDRESS    prints the TCP ports that accept a connection
probe.py capture FILE     writes every frame of every interface to the file, until it is ended
probe.py find FILE TOKENS prints the forms in which the file holds the ids of a JSON array
"""

import json
import socket
import struct
import sys
from pathlib import Path

EVERY_PROTOCOL = 3
FORCE_RECEIVE_BUFFER = 33


def accepts(address: str, port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((address, port)) == 0


def capture(path: Path) -> None:
    with socket.socket(socket.AF_PACKET, socket.SOCK_RAW, socket.htons(EVERY_PROTOCOL)) as tap:
        tap.setsockopt(socket.SOL_SOCKET, FORCE_RECEIVE_BUFFER, 64 << 20)
        with path.open("wb", buffering=0) as frames:
            while True:
                frames.write(tap.recv(1 << 17))


def forms_of(ids: list[int]) -> dict[str, bytes]:
    """Each id is at least 256, which MessagePack writes as 0xCD and two bytes."""
    return {
        "MessagePack": b"".join(struct.pack(">BH", 0xCD, each) for each in ids),
        "integers": struct.pack(f"<{len(ids)}i", *ids),
        "text": ",".join(map(str, ids)).encode(),
    }


def main() -> None:
    match sys.argv[1:]:
        case ["ports", address]:
            print(*(port for port in range(1, 1 << 16) if accepts(address, port)))
        case ["capture", path]:
            capture(Path(path))
        case ["find", path, tokens]:
            frames = Path(path).read_bytes()
            ids = json.loads(Path(tokens).read_text())
            runs = [forms_of(ids[start : start + 6]) for start in range(len(ids) - 5)]
            print(*sorted({name for forms in runs for name, form in forms.items() if form in frames}))
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
