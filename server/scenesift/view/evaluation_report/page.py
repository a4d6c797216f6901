"""The report: one HTML page that loads nothing."""

from collections.abc import Iterable
from html import escape

from scenesift.model.retrieval.evaluation.experiments import Evaluation, FeatureResults
from scenesift.view.evaluation_report import figures, question_figures
from scenesift.view.evaluation_report.tables import (
    left_out,
    precision_table,
    question_notes,
    question_table,
)

_MAPPED_CONCEPTS = 4
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1f2937; background: white;
       max-width: 54rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h2 { margin-top: 3rem; border-bottom: 1px solid #d1d5db }
.wide { overflow-x: auto }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .6rem; text-align: right }
tr > :first-child { text-align: left; min-width: 11rem }
tbody tr:nth-child(odd) { background: #f3f4f6 }
tbody th { font-weight: normal }
tfoot { font-weight: bold; border-top: 1px solid }
dt { font-weight: bold }
figure { margin: 1rem 0 }
figcaption { color: #4b5563 }
svg { width: 100%; height: auto }
.pairs { display: grid; grid-template-columns: repeat(auto-fit, minmax(20rem, 1fr)); gap: 0 1rem }
"""
_METHODS = """<dl>
<dt>Words only</dt><dd>Search before any label. Classic features have no words.</dd>
<dt>One SVM</dt><dd>The baseline: LIBSVM's exact RBF kernel on all the features, with C = 10.</dd>
<dt>One SVM, scaled</dt><dd>The same on standardised features with C = 1, which suits noisy labels
better.</dd>
<dt>Mean group</dt><dd>One model on one group of features, averaged over the groups.</dd>
<dt>HCFG as printed</dt><dd>The best six of those models, fused by Eq. 8 of Yang, Ha, Fleites and
Chen, “A Multimedia Semantic Retrieval Mobile System Based on HCFGs”.</dd>
<dt>As served</dt><dd>The detector that SceneSift would train from the same labels.</dd>
</dl>"""
_QUESTION_METHODS = """<p>Each photo's labels answer the questions about it. The paper is Jiang,
Chang and Loui, “Active Context-Based Concept Fusion with Partial User Labels”.</p>
<dl>
<dt>Individual detectors</dt><dd>The served detectors above, with no context and no answers.</dd>
<dt>Context fusion</dt><dd>Those, blended with the paper's context SVMs where its gate is open.</dd>
<dt>Random questions, Eq. 4</dt><dd>That fusion, given answers to questions chosen at random or by
the paper's rule.</dd>
<dt>As served</dt><dd>SceneSift asks what is likeliest to be wrong, updates the other concepts, and
chooses again.</dd>
</dl>"""


def render_page(evaluation: Evaluation) -> str:
    title = f"Detectors and questions on {escape(evaluation.name)}"
    sections = "".join(_section(kind, each) for kind, each in evaluation.features.items())
    skipped = "".join(f"<li>{escape(line)}</li>" for line in left_out(evaluation))
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>{_STYLE}</style>
</head>
<body>
<h1>{title}</h1>
<p>Three-fold cross-validation on {evaluation.photos:,} photos. Scores are average precision, where
1 puts every photo of a concept first, and MAP is its mean over the concepts. F1 judges the
cut-off of a search, and “Photos” counts those that show the concept.</p>
{_METHODS}
{sections}
{f"<h2>Left out</h2><ul>{skipped}</ul>" if skipped else ""}
</body>
</html>
"""


def _figure(svg: str, caption: str) -> str:
    return f"<figure>{svg}<figcaption>{escape(caption)}</figcaption></figure>"


def _rows(rows: Iterable[list[str]], tag: str = "td") -> str:
    return "".join(
        f"<tr><th>{escape(name)}</th>"
        + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells)
        + "</tr>\n"
        for name, *cells in rows
    )


def _table(rows: list[list[str]], footer: Iterable[list[str]] = ()) -> str:
    return f"""<div class="wide"><table>
<thead>{_rows(rows[:1], "th")}</thead>
<tbody>{_rows(rows[1:])}</tbody>
<tfoot>{_rows(footer)}</tfoot>
</table></div>"""


def _questions(results: FeatureResults) -> str:
    questions = results.questions
    notes = f"<p>{escape(' '.join(question_notes(questions)))}</p>"
    if questions is None:
        return notes
    captions = {
        "wrong_labels": "A label is wrong when its probability is on the wrong side of 0.5.",
        "map_unasked": "Without the cells that any method asked about. Each question takes hard "
        "cells away, so compare the lines with each other. After the paper's Figure 5.",
        "map_all": "With the answers included, as a search would show them.",
    }
    curves = "".join(
        _figure(question_figures.against_questions(questions, measure), caption)
        for measure, caption in captions.items()
    )
    betas = "After the last question. A β of 1 asks every photo the same questions."
    gains = question_figures.gain_by_concept(questions, [each.name for each in results.concepts])
    return f"""{_QUESTION_METHODS}
{_table(question_table(questions))}
{notes}
{curves}
<h3>Eq. 4 against β</h3>
{_figure(question_figures.against_beta(questions), betas)}
<h3>What context fusion does for each concept</h3>
{_figure(gains, "Eq. 1 with no answers, whatever the gate said. After the paper's Figure 3.")}"""


def _section(kind: str, results: FeatureResults) -> str:
    table = precision_table(results)
    commonest = sorted(results.concepts, key=lambda each: -each.positives)[:_MAPPED_CONCEPTS]
    maps = "".join(
        _figure(
            figures.feature_groups(each.folds[0].feature_map),
            f"{each.name}: the first fold's groups",
        )
        for each in commonest
    )
    methods = "The paper's methods are blue, and SceneSift's orange. After the paper's Figure 6."
    fused = "A concept with fewer than Q models fuses them all. After the paper's Figure 5."
    return f"""
<h2>{escape(kind.capitalize())} features ({escape(results.extractor)})</h2>
<h3>SVM against MCA against fused</h3>
{_figure(figures.precision_by_method(results), methods)}
{_table(table[:-2], footer=table[-2:])}
<h3>MAP against Q</h3>
{_figure(figures.precision_against_q(results), fused)}
<h3>Feature groups under PCA</h3>
<p>The groups of the commonest concepts, after the paper's Figure 2. Each dot is a feature, placed
by its correlations with the others and joined to its group's exemplar.</p>
<div class="pairs">{maps}</div>
<h3>Groups a concept</h3>
{_figure(figures.groups_by_concept(results), "At a preference of −10. After the paper's Figure 4.")}
<h2>Questions, on {escape(kind)} features</h2>
{_questions(results)}
"""
