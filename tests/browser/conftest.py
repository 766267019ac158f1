import pytest


@pytest.fixture
async def desk(shop, scripted_model, agentdesk):
    return await agentdesk(scripted_model.settings())
