"""Every `kind` that a forum's configuration can name."""

from webhooks.forum import Forum
from webhooks.generic.adapter import Generic
from webhooks.manual import Manual

KINDS: dict[str, type[Forum]] = {
    "generic": Generic,
    "manual": Manual,
}
