"""A browser's side of Streamlit's protocol. A hundred real ones would take the cores that are measured."""

import asyncio
import time
from contextlib import suppress
from urllib.request import urlopen

from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import connect

PATIENCE_SECONDS = 120


class Visitor:
    """Each action gives the seconds until the whole page has arrived."""

    def __init__(self, url):
        self.url, self.errors = url, []
        self.elements, self.states, self.polls = {}, {}, {}

    async def arrive(self, *own_cookies):
        with await asyncio.to_thread(urlopen, self.url) as response:
            given = [one.split(";")[0] for one in response.headers.get_all("set-cookie", [])]
        self.socket = await connect(
            f"ws{self.url.removeprefix('http')}/_stcore/stream",
            subprotocols=["streamlit"],
            additional_headers={"cookie": "; ".join([*given, *own_cookies])},
            max_size=None,
            proxy=None,
        )

    async def open(self, page, query=""):
        self.page, self.page_hash, self.query, self.states = page, "", query, {}
        return await self._rerun()

    async def set(self, kind, label, **value):
        widget, fragment = self.find(kind, label)
        self.states[widget.id] = WidgetState(id=widget.id, **value)
        seconds = await self._rerun(fragment)
        if kind == "button":
            del self.states[widget.id]
        return seconds

    async def watch(self, until=None):
        """Polls for as long as the page asks, or until it has this text. Gives each poll's seconds."""
        seconds = []
        while self.polls and not (until and self.reads(until)):
            (fragment, interval), *_ = self.polls.items()
            await asyncio.sleep(max(interval - (seconds or [0])[-1], 0))
            seconds.append(await self._rerun(fragment))
        return seconds

    def find(self, kind, label):
        return next(
            (getattr(element, kind), fragment)
            for element, fragment in self.elements.values()
            if element.HasField(kind) and label in getattr(element, kind).label
        )

    def reads(self, text):
        parts = (part for one, _ in self.elements.values() for part in (one.alert, one.markdown, one.html))
        return any(text in part.body for part in parts)

    async def leave(self):
        with suppress(AttributeError):
            await self.socket.close()

    async def _rerun(self, fragment=""):
        request = BackMsg()
        state = request.rerun_script
        state.page_name, state.query_string, state.fragment_id = self.page, self.query, fragment
        state.page_script_hash = self.page_hash
        state.widget_states.widgets.extend(self.states.values())
        began = time.perf_counter()
        await self.socket.send(request.SerializeToString())
        async with asyncio.timeout(PATIENCE_SECONDS):
            while not self._is_last(ForwardMsg.FromString(await self.socket.recv())):
                pass
        return time.perf_counter() - began

    def _is_last(self, message):
        match message.WhichOneof("type"):
            case "new_session" if not message.metadata.run.fragment_ids:
                self.elements, self.polls = {}, {}
            case "navigation":
                self.page_hash = message.navigation.page_script_hash
            case "page_info_changed":
                self.query = message.page_info_changed.query_string
            case "auto_rerun":
                self.polls[message.auto_rerun.fragment_id] = message.auto_rerun.interval
            case "delta" if message.delta.HasField("new_element"):
                element = message.delta.new_element
                self.elements[tuple(message.metadata.delta_path)] = element, message.delta.fragment_id
                if element.HasField("exception") or element.alert.format == Alert.ERROR:
                    self.errors.append(element.exception.message or element.alert.body)
            case "script_finished":
                return message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
        return False
