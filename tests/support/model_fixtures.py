import pytest


@pytest.fixture
def scripted_model():
    """A running `ScriptedModel` as strict as OpenAI. Set `.dialect = "gemini"` before use."""
    from tests.support.scripted_model import ScriptedModel

    with ScriptedModel() as model:
        yield model


@pytest.fixture(params=["openai", "gemini"])
def each_scripted_model(request, scripted_model):
    """The test runs once for each provider's dialect."""
    scripted_model.dialect = request.param
    return scripted_model
