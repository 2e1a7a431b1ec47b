"""Why a command was refused."""

from rules.refusal import Refusal
from service.wording.notation import explain_refusal
from service.wording.scene import Scene
from webhooks.markup.document import Inline


def explain(refusal: Refusal, scene: Scene) -> Inline:
    return explain_refusal(refusal, scene) or refusal.code
