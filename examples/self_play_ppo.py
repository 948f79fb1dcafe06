"""Self-play PPO in one file, for two-player Crazy Eights.

One network plays both seats and learns from both. It scores each legal move from a few dozen
features, none of which belongs to a particular suit or rank, so what it learns about one card holds
for all like it. A GRU reads the latest moves. The critic also sees the other hand.

This trains for a moment, to show the parts. For a real run: --minutes 10 --games 20000
"""

import argparse
import time
from types import SimpleNamespace

import numpy as np
import torch
from torch import nn

import wildsuit

TABLES, ROLLOUT, RECENT = 2048, 16, 4
LEARNING_RATE, ENTROPY = 4e-3, 0.03  # Both fall to zero.
LAMBDA, CLIP = 0.6, 0.2
FEATURES, PAST_FEATURES, HIDDEN_FEATURES, MEMORY = 50, 7, 13, 8

RULES = wildsuit.make_rules("crazy-eights")
PARTS, COLUMNS = (wildsuit.observation_slices(2, kind) for kind in ("summary", "history"))

# A row for each card. Numbers go suit by suit, and the last two cards have no suit.
SUIT_OF = np.eye(4, dtype="f4")[np.arange(54) // 13 % 4]
RANK_OF = np.eye(13, dtype="f4")[np.arange(54) % 13]
TRAITS = np.zeros((54, 4), "f4")  # Plain, wild, plays again, and the cards that it deals.
for number, card in enumerate(RULES.deck.cards[:52]):
    penalty = (card.rank == "2") + 2.5 * (card.name == "QS")
    TRAITS[number, 1:] = card.wild, card.rank == "J", penalty
    TRAITS[number, 0] = not TRAITS[number].any()
BY_SUIT = (SUIT_OF[:, :, None] * TRAITS[:, None, :]).reshape(54, -1)

# For each action: the card that it lays, or 53 for none, and the suit that it leaves in force.
MOVES = RULES.deck.moves
CARD = np.array([RULES.deck.card_number[move.card.name] if move.card else 53 for move in MOVES])
NAMED = [move.named_suit or (move.card and move.card.suit) or "C" for move in MOVES]
NAMED = np.array([RULES.deck.suits.index(suit) for suit in NAMED])


def look(cards, row, action):
    """What a pile holds: in all, and of each move's suit, named suit and rank."""
    suits, card = (cards @ BY_SUIT).reshape(-1, 4, 4), CARD[action]
    rank = (cards @ RANK_OF)[row, card % 13, None]
    of_move = np.hstack([suits[row, card // 13 % 4], suits[row, NAMED[action]], rank])
    return np.hstack([(cards @ TRAITS)[row] / 2, of_move * (card < 52)[:, None]])


def describe(turns):
    """A row of features for each legal move, end to end, and each table's latest moves."""
    seen = {name: turns.observations["summary"][:, part] for name, part in PARTS.items()}
    row, action = np.divmod(np.flatnonzero(turns.masks.view(bool)), turns.masks.shape[1])
    card, hand = CARD[action], seen["hand"]

    signs = ("suit", "hand_by_suit", "own_lacks", "opponent1.lacks_suit", "opponent1.leaning")
    suits = np.stack([seen[name] for name in signs], axis=2)
    lacks_rank = seen["opponent1.lacks_rank"][row, card % 13, None]
    of_move = np.hstack([suits[row, card // 13 % 4], suits[row, NAMED[action]], lacks_rank])
    counts = ("hand_size", "stock_size", "opponent1.cards", "opponent1.fresh", "opponent1.shed")
    table = np.hstack([*(seen[name] for name in counts), np.sort(seen["hand_by_suit"])])
    features = [TRAITS[card], of_move * (card < 52)[:, None], table[row] * 2]
    features += [look(hand, row, action), look(1 - hand - seen["discards"], row, action) / 3]

    recent = turns.observations["history"][:, -RECENT:]
    seat, laid, suit = (recent[..., COLUMNS[name]] for name in ("seat", "card", "suit"))
    in_force = suit == 1 + seen["suit"].argmax(axis=1)[:, None, None]
    # The history counts cards from 1, so a move that lays none gets the last row, of zeros.
    past = np.concatenate([seat, laid == 0, in_force, TRAITS[laid[..., 0].astype(int) - 1]], axis=2)

    first = np.searchsorted(row, np.arange(len(turns)))
    arrays = {"moves": np.hstack(features), "past": past, "row": row, "action": action}
    arrays |= {"first": first, "place": np.arange(len(row)) - first[row]}
    return SimpleNamespace(**{name: torch.from_numpy(each) for name, each in arrays.items()})


def by_table(batch, amounts, missing):
    """From an amount for each legal move to a column of them for each table."""
    padded = torch.full((int(batch.place.max()) + 1, len(batch.first)), missing)
    return padded.index_put((batch.place, batch.row), amounts)


def mlp(inputs, width=64):
    hidden = nn.Linear(inputs, width), nn.ReLU(True), nn.Linear(width, width), nn.ReLU(True)
    return nn.Sequential(*hidden, nn.Linear(width, 1), nn.Flatten(0))


class Player(nn.Module):
    """The policy, and an agent. It is never handed the other hand."""

    observation, skip_forced = "history", True

    def __init__(self):
        super().__init__()
        self.memory = nn.GRU(PAST_FEATURES, MEMORY, batch_first=True)
        self.scorer = mlp(FEATURES + MEMORY)

    def forward(self, batch):
        remembered = self.memory(batch.past)[1][0].index_select(0, batch.row)
        logits = self.scorer(torch.hstack([batch.moves, remembered]))
        return by_table(batch, logits, -1e9).log_softmax(dim=0)

    @torch.no_grad()
    def choose_batch(self, turns):
        batch = describe(turns)
        return batch.action[batch.first + self(batch).argmax(dim=0)]


@torch.no_grad()
def play(tables, turns, player, critic):
    """One decision at each table, and all that is needed to learn from it."""
    batch = describe(turns)
    hidden = look(tables.state()[:, 54:], batch.row.numpy(), batch.action.numpy())
    with_hidden = torch.hstack([batch.moves, torch.from_numpy(hidden)])
    log_probs, worths = player(batch), critic(with_hidden)

    batch.choice = (log_probs - torch.rand_like(log_probs).log().neg().log()).max(dim=0).indices
    taken = batch.first + batch.choice
    batch.log_prob = log_probs.gather(0, batch.choice[None])[0]
    batch.with_hidden, batch.worth = with_hidden[taken], worths[taken]
    # The critic rates moves, so a position is worth the average of its moves under the policy.
    batch.value = (log_probs.exp() * by_table(batch, worths, 0.0)).sum(dim=0)

    after = tables.step(batch.action[taken].numpy())
    batch.reward = torch.from_numpy(after.rewards[np.arange(TABLES), turns.seats])
    # What the next position is worth to its mover, it costs the other seat.
    batch.carry = torch.from_numpy(~after.done * np.where(after.seats == turns.seats, 1, -1))
    return batch, after


def add_returns(rollout):
    """Lambda-returns for all but the last step, less the luck of the moves that were sampled."""
    following = rollout[-1].value
    for batch in reversed(rollout[:-1]):
        batch.target = batch.reward + batch.carry * following
        following = batch.value + LAMBDA * (batch.target - batch.worth)


def loss_of(batch, player, critic, entropy_weight):
    log_probs = player(batch)
    ratio = (log_probs.gather(0, batch.choice[None])[0] - batch.log_prob).exp()
    advantage = batch.target - batch.value
    advantage = advantage / (advantage.std() + 1e-8)
    gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
    entropy = -(log_probs.exp() * log_probs).sum(dim=0)
    error = (critic(batch.with_hidden) - batch.target).square()
    return (error - gain - entropy_weight * entropy).mean()


def train(seconds, seed):
    torch.manual_seed(seed)
    tables = wildsuit.make_tables(
        RULES, TABLES, seed=seed, reward="win", observation="history", skip_forced=True
    )
    player, critic = Player(), mlp(FEATURES + HIDDEN_FEATURES)
    optimiser = torch.optim.Adam([*player.parameters(), *critic.parameters()], fused=True)
    turns, rollout, decisions = tables.reset(), [], 0
    started = time.process_time()
    while (left := 1 - (time.process_time() - started) / seconds) > 0:
        rollout = rollout[-1:]  # It only lent its value to the step before it.
        while len(rollout) <= ROLLOUT:
            batch, turns = play(tables, turns, player, critic)
            rollout.append(batch)
        add_returns(rollout)
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * left
        for step in torch.randperm(ROLLOUT):  # Tables are independent, so a step is a minibatch.
            optimiser.zero_grad()
            loss_of(rollout[step], player, critic, ENTROPY * left).backward()
            optimiser.step()
        decisions += ROLLOUT * TABLES
    return player, decisions


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=0.02, help="of processor time")
    parser.add_argument("--games", type=int, default=1000, help="to judge it by")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    torch.set_num_threads(1)
    player, decisions = train(60 * args.minutes, args.seed)
    result = wildsuit.evaluate(player, "heuristic", RULES, games=args.games, seed=args.seed)
    low, high = result.win_rate_ci
    print(f"After {decisions:,} decisions it wins {result.win_rate:.1%} against heuristic")
    print(f"(95% interval: {low:.1%} to {high:.1%}).")
