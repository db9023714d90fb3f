"""The KV cache: a slot for each token, found through a trie, so that sequences share the slots of a common prefix."""

from collections import OrderedDict
from collections.abc import MutableSequence, Sequence

import torch

SCRATCH_SLOT = 0  # It takes the writes that must change nothing, and is the trie's root.
_FIRST_CAPACITY = 1024


class KvCache:
    """Keys and values for up to `limit` tokens. The tensors grow while over half of their slots are in use.

    A slot that no sequence uses keeps its token for a later prompt. The least recently used is evicted first.
    """

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._capacity = min(_FIRST_CAPACITY, limit)
        self._layers: dict[torch.nn.Module, list[torch.Tensor]] = {}  # keys and values: (slots, KV heads, head_dim)
        self._children: dict[tuple[int, int], int] = {}  # by the slot before, and the token
        self._edges = [(SCRATCH_SLOT, -1)]  # each slot's key in `_children`
        self._users = [0]
        self._unused: OrderedDict[int, None] = OrderedDict()  # A slot comes after those that follow it.

    @property
    def in_use(self) -> int:
        return len(self._children) - len(self._unused)

    @property
    def room(self) -> int:
        return self.limit - self.in_use

    @property
    def bytes_per_token(self) -> int:
        return sum(states[0].nbytes for layer in self._layers.values() for states in layer)

    def follow(self, slots: MutableSequence[int], tokens: Sequence[int]) -> int:
        """Extend a sequence's slots by as many of its next tokens as are cached, and return that count."""
        slot = slots[-1] if slots else SCRATCH_SLOT
        for count, token in enumerate(tokens):
            slot = self._children.get((slot, token), SCRATCH_SLOT)
            if slot == SCRATCH_SLOT:
                return count
            self._users[slot] += 1
            self._unused.pop(slot, None)
            slots.append(slot)
        return len(tokens)

    def append(self, slots: MutableSequence[int], token: int) -> int:
        """Extend a sequence's slots by a token, and return the slot to which the next forward pass must write it."""
        if self.follow(slots, [token]):
            return SCRATCH_SLOT
        slot = self._free_slot()
        self._edges[slot] = (slots[-1] if slots else SCRATCH_SLOT, token)
        self._children[self._edges[slot]] = slot
        self._users[slot] = 1
        slots.append(slot)
        return slot

    def release(self, slots: MutableSequence[int]) -> None:
        """End a sequence's use of its slots, and empty the list."""
        for slot in reversed(slots):
            self._users[slot] -= 1
            if not self._users[slot]:
                self._unused[slot] = None
        del slots[:]

    def write(self, layer: torch.nn.Module, slots: torch.Tensor, *states: torch.Tensor) -> list[torch.Tensor]:
        """Store a layer's new keys and values, and return all of its keys and values."""
        stored = self._layers.setdefault(layer, [new[:0] for new in states])
        for at, new in enumerate(states):
            if len(stored[at]) <= self._capacity:
                grown = stored[at].new_empty(self._capacity + 1, *new.shape[1:])
                grown[: len(stored[at])] = stored[at]
                stored[at] = grown
            stored[at].index_copy_(0, slots, new)
        return stored

    def _free_slot(self) -> int:
        if len(self._children) == self._capacity and 2 * self.in_use > self._capacity:
            self._capacity = min(2 * self._capacity, self.limit)
        if len(self._children) < self._capacity:
            self._edges.append(self._edges[SCRATCH_SLOT])
            self._users.append(0)
            return len(self._users) - 1
        slot, _ = self._unused.popitem(last=False)
        del self._children[self._edges[slot]]
        return slot
