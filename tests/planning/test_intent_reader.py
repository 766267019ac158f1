"""What the reader knows of the operations around the one that it reads an intent for."""

import json

from alfred_operator.catalog import load_spec
from alfred_operator.planning.allowed_operations import AllowedOperations
from alfred_shared.config.profiles import Profile


def test_a_record_does_not_answer_for_a_list_beside_it(tmp_path):
    key = {"name": "id", "in": "path", "required": True, "schema": {"type": "integer"}}
    paths = {
        "/orders/{id}": {"get": {"operationId": "getOrder", "parameters": [key]}},
        "/orders/invoices": {"get": {"operationId": "listInvoices"}},
    }
    spec = tmp_path / "spec.json"
    spec.write_text(json.dumps({"openapi": "3.0.0", "info": {"title": "Shop"}, "paths": paths}))
    reader = AllowedOperations(Profile(spec=str(spec)), load_spec(str(spec))).reader

    def unused(intent):
        return [word.text for word in reader.bind(intent, "getOrder", False).unused]

    assert unused("Show the invoice for order 5") == ["invoice"]
    assert unused("Show the address of order 5") == []
