"""An OAuth2 server on loopback that signs JWTs and publishes its key."""

import base64
import json
import time
import uuid
from urllib.parse import parse_qs, quote_plus

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from tests.support.api_fixtures import Api

AUDIENCE, SECRET = "kafka", "s3cr3t/+:"


def _encoded(value):
    data = value if isinstance(value, bytes) else json.dumps(value).encode()
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


class TokenServer:
    """`/token` makes the scope the token's audience. `/keys` is the key set."""

    def __init__(self):
        self.expires_in = 3600
        self._key = rsa.generate_private_key(65537, 2048)
        self.api = Api()
        self.api.default = self._answer

    def close(self):
        self.api.stop()

    def issue(self, audience=AUDIENCE):
        now = int(time.time())
        claims = {"sub": "alfred", "aud": audience, "iat": now, "exp": now + 3600}
        claims["jti"] = uuid.uuid4().hex
        signed = f"{_encoded({'alg': 'RS256', 'kid': 'k1'})}.{_encoded(claims)}"
        signature = self._key.sign(signed.encode(), padding.PKCS1v15(), hashes.SHA256())
        return f"{signed}.{_encoded(signature)}"

    def _answer(self, request):
        if request.path == "/keys":
            modulus = self._key.public_key().public_numbers().n.to_bytes(256)
            key = {"kty": "RSA", "kid": "k1", "use": "sig", "n": _encoded(modulus), "e": "AQAB"}
            return Api.reply(200, {"keys": [key]})
        login = base64.b64encode(f"alfred:{quote_plus(SECRET)}".encode()).decode()
        if request.headers["Authorization"] != f"Basic {login}":
            return Api.reply(401, {"error": "invalid_client"})
        token = self.issue(parse_qs(request.body.decode())["scope"][0])
        return Api.reply(200, {"access_token": token, "expires_in": self.expires_in})
