"""How the user's own changes alter a kept photo."""

from dataclasses import replace

from scenesift_client.api import ConceptScore, Feedback, Photo, Search
from scenesift_client.app.state.offline.shelf import KeptPhoto
from scenesift_client.app.state.offline.terms import topic_of
from scenesift_client.app.state.outbox.changes import Write
from scenesift_client.app.state.photo.revisions import revised_fields


def with_write(kept: KeptPhoto, write: Write) -> KeptPhoto:
    """Show an answer, edit or mark as the server will, short of moving other concepts."""
    fields = write.fields
    if write.kind in ("edit", "mark"):
        return replace(kept, photo=replace(kept.photo, **revised_fields(write)))
    if write.kind not in ("label", "remove_label"):
        return kept
    concept, present = fields["concept"], fields.get("present")
    answered = tuple(name for name in kept.answered if name != concept)

    def answer(score: ConceptScore) -> ConceptScore:
        if write.kind == "remove_label":
            return replace(score, confirmed=False)
        return score if present is None else ConceptScore(concept, float(present), confirmed=True)

    return replace(
        kept,
        scores=kept.scores and tuple(answer(s) if s.concept == concept else s for s in kept.scores),
        answered=(*answered, concept) if write.kind == "label" else answered,
    )


def with_reply(write: Write, reply: object, kept: KeptPhoto) -> KeptPhoto:
    """Give the kept copy as it is now that the server has the write."""
    kept, fields = with_write(kept, write), write.fields
    if isinstance(reply, Photo):
        return replace(kept, photo=reply)
    if isinstance(reply, list):
        return replace(kept, scores=tuple(reply))
    if isinstance(reply, Feedback):
        topic = topic_of(Search(fields["q"], fields["like"]))
        return replace(kept, verdicts=(*kept.verdicts, (topic, reply)))
    standing = (each for each in kept.verdicts if each[1].id != fields["feedback_id"])
    return replace(kept, verdicts=tuple(standing))
