"""The viewer's output, parsed."""

import base64
import json

from lxml import etree, html

from hive_kernel.display.live import Live
from hive_kernel.display.plans.debugger import Debugger
from hive_kernel.display.plans.focus import Focus
from hive_kernel.display.plans.page import Page, Trials
from hive_kernel.display.plans.widget import PlanViewer


def page_of(explanation):
    return Page(Trials(explanation).as_asked())


def still_of(explanation):
    return html.fromstring(page_of(explanation).still(False).html)


def pictures_in(still):
    """As XML, since a browser draws no image that is not well formed."""
    return [etree.fromstring(base64.b64decode(image.get("src").partition(",")[2])) for image in still.iter("img")]


class Viewer:
    """The widget, with `ask` for what its script sends."""

    def __init__(self, explanation):
        debugger = Debugger(Trials(explanation).as_asked(), Focus())
        self.widget = PlanViewer(explanation, page_of(explanation), Live(), debugger)

    @property
    def page(self):
        return html.fromstring(self.widget.html)

    def ask(self, settings, counted=False, statement=None):
        self.widget.trial = {"settings": settings, "counted": counted, "statement": statement}
        return self

    def press(self, button):
        """Try it."""
        settings, counted = json.loads(button.get("data-try")), self.widget.trial["counted"]
        return self.ask(settings, counted, button.get("data-statement"))

    def look(self, **changes):
        """The tab Rows or Play, after this request."""
        self.widget.look(changes)
        return self.rows

    @property
    def rows(self):
        return html.fromstring(self.widget.rows_html)

    def click(self, element):
        return self.look(**json.loads(element.get("data-look")))

    def all(self, class_):
        return self.page.find_class(class_)

    def texts(self, class_):
        return [" ".join(" ".join(each.itertext()).split()) for each in self.all(class_)]

    def node(self, title):
        return next(node for node in self.all("node") if node.get("aria-label").startswith(title))

    def card(self, title):
        card, *_ = self.page.xpath("//*[@data-card=$number]", number=self.node(title).get("data-node"))
        return " ".join(card.itertext())
