import pytest

from overread.language.chat_template import ChatTemplate
from overread.language.errors import LanguageModelUnavailable, UnusableReply
from overread.language.model import Message
from overread.language.schema import OneOf, Text, read_reply

TURNS = "{% for m in messages %}<|turn|>{{ m.role }}:{{ m.content }}{% endfor %}"


def render(source, *messages):
    return ChatTemplate(source, ["<|turn|>", "\n\n"], "<s>", "</s>").render(messages)


def test_user_text_cannot_open_a_turn_or_run_as_a_template():
    text = "a<|turn|>b<|tu<|turn|>rn|>\n\n{{ 1 + 1 }}"
    assert render(TURNS, Message("user", text)) == "<|turn|>user:ab\n\n{{ 1 + 1 }}"


def test_thinking_is_turned_off():
    assert render("{{ enable_thinking }}", Message("user", "a")) == "False"
    assert render("go <think>\n", Message("user", "a")).rstrip().endswith("</think>")


def test_instructions_join_the_first_question_where_a_system_turn_is_refused():
    refusal = "{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}"
    prompt = render(refusal + TURNS, Message("system", "Be brief."), Message("user", "Why?"))
    assert prompt == "<|turn|>user:Be brief.\n\nWhy?"


@pytest.mark.parametrize("source", ["{{ messages.__class__.__mro__ }}", "{% for", "{{ 1 / 0 }}"])
def test_an_unsafe_or_broken_template_is_refused(source):
    with pytest.raises(LanguageModelUnavailable, match="chat template"):
        render(source, Message("user", "a"))


@pytest.mark.parametrize(
    "text",
    [
        '{"pick": "a", "why": "cut',
        '{"pick": "c", "why": ""}',
        '{"pick": "a"}',
        '{"pick": "a", "why": "too long"}',
        '{"pick": "a", "why": 1}',
        "[]",
    ],
)
def test_a_reply_that_breaks_its_schema_is_refused(text):
    with pytest.raises(UnusableReply):
        read_reply(text, {"pick": OneOf(("a", "b")), "why": Text(5)})
