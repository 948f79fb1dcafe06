"""A language model as an agent, on this machine or behind an OpenAI-compatible server.

pip install transformers
MODEL=google/flan-t5-small wildsuit diagnose examples/language_model.py:local --game uno

pip install openai
export OPENAI_BASE_URL=http://localhost:8000/v1 MODEL=its-name  # And OPENAI_API_KEY, if needed.
wildsuit diagnose examples/language_model.py:server --game uno
"""

import os
from concurrent.futures import ThreadPoolExecutor

import wildsuit

LONGEST_REPLY = 64  # In tokens, for a local model. Raise it for one that thinks aloud.


def local():
    """`MODEL` is a name on Hugging Face, or a folder."""
    import transformers

    name = setting("MODEL")
    has_encoder = transformers.AutoConfig.from_pretrained(name).is_encoder_decoder
    kind = transformers.AutoModelForSeq2SeqLM if has_encoder else transformers.AutoModelForCausalLM
    model = kind.from_pretrained(name)
    side = "right" if has_encoder else "left"  # A decoder goes on from the last token.
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, padding_side=side)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    chats = bool(tokenizer.chat_template)

    def ask(prompts):
        if chats:
            prompts = tokenizer.apply_chat_template(
                list(map(chat, prompts)), add_generation_prompt=True, tokenize=False
            )
        # No truncation, which would cut off the hand and the legal moves.
        inputs = tokenizer(prompts, padding=True, add_special_tokens=not chats, return_tensors="pt")
        outputs = model.generate(**inputs, max_new_tokens=LONGEST_REPLY, do_sample=False)
        start = 0 if has_encoder else inputs["input_ids"].shape[1]  # A decoder repeats the prompt.
        return tokenizer.batch_decode(outputs[:, start:], skip_special_tokens=True)

    return wildsuit.TextAgent(ask, name=name, batch_size=8)


def server():
    """`MODEL` at `OPENAI_BASE_URL`, which has no default: prompts go only where you say."""
    import openai

    name, key = setting("MODEL"), os.environ.get("OPENAI_API_KEY") or "none"
    client = openai.OpenAI(base_url=setting("OPENAI_BASE_URL"), api_key=key)

    def reply_to(prompt):
        completion = client.chat.completions.create(model=name, messages=chat(prompt))
        return completion.choices[0].message.content or ""  # A refusal has none.

    def ask(prompts):
        with ThreadPoolExecutor(len(prompts)) as pool:
            return list(pool.map(reply_to, prompts))

    return wildsuit.TextAgent(ask, name=name, batch_size=16)


def chat(prompt):
    return [{"role": "user", "content": prompt}]


def setting(name):
    if not os.environ.get(name):
        raise ValueError(f"set the environment variable {name}")
    return os.environ[name]
