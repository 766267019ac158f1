import pytest


@pytest.fixture
def booking(deployment, shop, tmp_path):
    """A deployment on the shop that books invoices from events, and e-invoices without a person."""
    import yaml

    from tests.support.infra_fixtures import Deployment

    operation = "create_supplier_invoice"
    (tmp_path / "post").mkdir()
    profile = {
        "spec": str(shop.spec),
        "base_url": shop.url,
        "auth": {"type": "bearer", "secret": {"env": "SHOP_TOKEN"}},
        "operations": [operation, "create_ticket", "get_order"],
        "company": "Nordlicht Handel GmbH",
        "auto_approve": [{"name": "exact", "operations": [operation], "sources": ["einvoice"]}],
        "documents": [
            {"operation": operation, "type": "invoice.received"},
            {"operation": operation, "source": "intake:post"},
        ],
    }
    (tmp_path / "inbox").mkdir()
    config = tmp_path / "booking.yaml"
    config.write_text(
        yaml.safe_dump(
            {
                "intake": {"post": {"folder": "post"}},
                "apis": {"shop": profile},
                "document_sources": ["inbox"],
            }
        )
    )
    return Deployment(deployment.env | {"ALFRED_CONFIG": str(config)})
