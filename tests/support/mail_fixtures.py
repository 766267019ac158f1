"""A mailbox of its own on Dovecot, for each test."""

import ssl
import uuid

import pytest


@pytest.fixture(scope="session")
def dovecot():
    from tests.support.server_fixtures import server_variables

    with server_variables("dovecot") as env:
        yield env


class Inbox:
    folder = "Rechnungseingänge"

    def __init__(self, env):
        from imapclient import IMAPClient

        host, port = env["ALFRED_TEST_DOVECOT"].split(":")
        user, ca_file = uuid.uuid4().hex, env["ALFRED_TEST_DOVECOT_CA"]
        self.password = env["ALFRED_TEST_DOVECOT_PASSWORD"]
        self.config = {"host": host, "port": int(port), "ca_file": ca_file, "username": user}
        self.config |= {"folder": self.folder, "since": "2020-01-01"}
        trust = ssl.create_default_context(cafile=ca_file)
        self.client = IMAPClient(host, int(port), ssl_context=trust)
        self.client.login(user, self.password)
        self.client.create_folder(self.folder)

    def deliver(self, *mails):
        self.client.multiappend(self.folder, mails)

    def flags(self):
        self.client.select_folder(self.folder, readonly=True)
        found = self.client.get_flags(self.client.search())
        self.client.unselect_folder()
        return [set(flags) - {b"\\Recent"} for flags in found.values()]

    def renumber(self):
        """Give the folder a new UIDVALIDITY, and its mails other UIDs."""
        client = self.client
        client.rename_folder(self.folder, "old")
        client.create_folder(self.folder)
        before = client.select_folder("old")[b"UIDVALIDITY"]
        for uid in reversed(client.search()):
            client.copy([uid], self.folder)
        client.unselect_folder()
        assert client.folder_status(self.folder)[b"UIDVALIDITY"] != before


@pytest.fixture
def inbox(dovecot):
    box = Inbox(dovecot)
    yield box
    box.client.logout()
