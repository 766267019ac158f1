"""Reads the new mail of an IMAP folder. It opens the folder read-only, so no flag changes."""

import asyncio
import hashlib
import ssl
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, suppress
from email import policy
from email.parser import BytesHeaderParser

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError
from sqlalchemy import select

from alfred_intake.oauth import MailTokens
from alfred_intake.outbox import AT_ONCE, Arrival
from alfred_shared.config.intake import Mailbox
from alfred_shared.contracts.base_model import digest
from alfred_shared.errors import Unavailable
from alfred_shared.files.formats import MAX_DOCUMENT_BYTES
from alfred_shared.files.names import clean_name
from alfred_shared.storage.database import Database
from alfred_shared.storage.tables.intake import intake_cursors

TIMEOUT = 60
_HEAD_BYTES = 2**16


class MailboxReader:
    def __init__(self, name: str, mailbox: Mailbox, database: Database, tokens: MailTokens) -> None:
        self._name = name
        self._mailbox = mailbox
        self._database = database
        self._tokens = tokens
        self._rejected: str | None = None

    async def batches(self) -> AsyncIterator[list[Arrival]]:
        """Yield the new mails. Asking for the next batch says that the last is stored."""
        box = self._mailbox
        async with self.opened() as (client, validity):
            place = [self._name, box.host, box.username, box.folder, str(box.since), validity]
            async for batch in self._new_mail(client, digest(place)):
                yield batch

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[tuple[IMAPClient, int]]:
        """Sign in and open the folder. Yield the client and the folder's UIDVALIDITY."""
        box = self._mailbox
        if box.oauth2:
            secret = await self._tokens.token(box.oauth2, self._rejected)
        else:
            secret = box.password.read() if box.password else ""
        try:
            client = await asyncio.to_thread(self._connect)
            try:
                yield client, await asyncio.to_thread(self._open, client, secret)
                await asyncio.to_thread(client.logout)
            finally:
                with suppress(OSError):
                    client.shutdown()
        except (IMAPClientError, OSError, UnicodeError) as error:
            cause = type(error).__name__ if isinstance(error, UnicodeError) else str(error)
            fault = "is not available"
            if isinstance(error, LoginError):
                self._rejected, fault = secret, f"refused the login of {box.username}"
                cause = cause.removeprefix("b").strip("'\"")  # The library prints bytes.
            message = f"{box.host} {fault}: {cause.replace(secret, '***')[:300]}"
            raise Unavailable("mailbox_unavailable", message) from None

    def _connect(self) -> IMAPClient:
        box = self._mailbox
        trust = ssl.create_default_context(cafile=box.ca_file)
        implicit = box.tls == "implicit"
        client = IMAPClient(box.host, box.port, ssl=implicit, ssl_context=trust, timeout=TIMEOUT)
        if not implicit:
            client.starttls(trust)
        return client

    def _open(self, client: IMAPClient, secret: str) -> int:
        """Sign in, open the folder and return its UIDVALIDITY."""
        box = self._mailbox
        if box.oauth2:
            client.oauth2_login(box.username, secret)
        elif (box.username + secret).isascii():
            client.login(box.username, secret)
        else:  # LOGIN takes only ASCII.
            client.plain_login(box.username, secret)
        return int(client.select_folder(box.folder, readonly=True)[b"UIDVALIDITY"])

    async def _new_mail(self, client: IMAPClient, key: str) -> AsyncIterator[list[Arrival]]:
        wanted = ["UID", f"{await self._cursor(key) + 1}:*", "SINCE", self._mailbox.since]
        found = sorted(await asyncio.to_thread(client.search, wanted))
        withheld: list[int] = []
        for start in range(0, len(found), AT_ONCE):
            # Another replica may be ahead. Also, `N:*` always includes the last mail.
            done = await self._cursor(key)
            if not (uids := [uid for uid in found[start : start + AT_ONCE] if uid > done]):
                continue
            sizes = await asyncio.to_thread(_sizes, client, uids)
            for group in _by_size(sizes):
                items = await asyncio.to_thread(_fetch, client, group, sizes)
                withheld += (uid for uid in group if uid not in items)
                yield list(items.values())
            withheld += (uid for uid in uids if uid not in sizes)
            # Later mail is taken all the same, but the next look starts at the one withheld.
            await self._advance(key, min(withheld) - 1 if withheld else uids[-1])
        if withheld:
            raise IMAPClientError(f"it did not hand over the mail with UID {min(withheld)}")

    async def _cursor(self, key: str) -> int:
        query = select(intake_cursors.c.uid).where(intake_cursors.c.key == key)
        return next((row.uid for row in await self._database.fetch(query)), 0)

    async def _advance(self, key: str, uid: int) -> None:
        insert = self._database.insert(intake_cursors).values(key=key, uid=uid)
        behind = intake_cursors.c.uid < uid
        await self._database.execute(
            insert.on_conflict_do_update(index_elements=["key"], set_={"uid": uid}, where=behind)
        )


def _sizes(client: IMAPClient, uids: Sequence[int]) -> dict[int, int]:
    answers = client.fetch(uids, ["RFC822.SIZE"])
    return {u: answers[u][b"RFC822.SIZE"] for u in uids if b"RFC822.SIZE" in answers.get(u, ())}


def _by_size(sizes: dict[int, int]) -> Iterator[list[int]]:
    """Yield groups of mails that fit the size limit together. One that is over it is alone."""
    group: list[int] = []
    total = 0
    for uid, size in sizes.items():
        if group and total + size > MAX_DOCUMENT_BYTES:
            yield group
            group, total = [], 0
        group.append(uid)
        total += size
    if group:
        yield group


def _fetch(client: IMAPClient, uids: Sequence[int], sizes: dict[int, int]) -> dict[int, Arrival]:
    """Return the mails that the server hands over. Of one that is too large, read the header."""
    section = "HEADER" if sizes[uids[0]] > MAX_DOCUMENT_BYTES else ""
    try:
        answers = client.fetch(uids, [f"BODY.PEEK[{section}]"])
    except IMAPClientAbortError:
        raise
    except IMAPClientError:
        each = (_fetch(client, [uid], sizes) for uid in uids) if len(uids) > 1 else ()
        return {uid: item for one in each for uid, item in one.items()}
    mails = ((uid, answers.get(uid, {}).get(f"BODY[{section}]".encode())) for uid in uids)
    return {
        uid: Arrival(
            hashlib.sha256(data).hexdigest(),
            _name(data),
            sizes[uid] if section else len(data),
            data,
        )
        for uid, data in mails
        if data is not None
    }


def _name(mail: bytes) -> str:
    """Return a file name made of the sender and the subject, by which people know the run."""
    words = "mail"
    with suppress(Exception):  # The parser raises many classes for a malformed header.
        head = mail[:_HEAD_BYTES].partition(b"\r\n\r\n")[0]  # The parser reads the body too.
        headers = BytesHeaderParser(policy=policy.default).parsebytes(head)
        words = str(headers["Subject"] or "mail")
        words = f"{headers['From'].addresses[0].addr_spec} {words}"
    return clean_name(f"{words.encode(errors='replace').decode()}.eml", "message/rfc822")
