import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat


@pytest.fixture
def certificate(api, tmp_path):
    """Puts the API behind a self-signed certificate, and returns its file."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=erp")
    now, hour = datetime.now(UTC), timedelta(hours=1)
    address = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - hour, now + hour)
    signed = builder.add_extension(address, critical=False).sign(key, hashes.SHA256())
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    (path := tmp_path / "erp.pem").write_bytes(signed.public_bytes(Encoding.PEM) + private)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    api.secure(context)
    return path


async def test_a_trusted_certificate_is_accepted(rig, api, serving, certificate, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    executor = await rig.replica(serving=serving)
    assert [(await executor(await rig.released())).outcome for _ in range(2)] == ["succeeded"] * 2


async def test_nothing_is_sent_to_an_untrusted_server(rig, api, serving, certificate, monkeypatch):
    monkeypatch.setattr("alfred_executor.transport.circuit_breaker._SERVING_SECONDS", 0)
    executor = await rig.replica(serving=serving, settings={"api_patience_hours": 0})
    reply = await executor(await rig.released())
    assert (reply.outcome, api.requests) == ("failed", [])
    assert "TLS failed: self" in reply.error.message
