"""Runs the functions that stand in for calls of an application's definition."""

from typing import Any, Callable, Dict, Optional

from .scripts import execute
from .values import Message


class ApiError(Exception):
    """Raised when the application refuses a call."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"the server answered {status}: {message}")
        self.status = status


class Api:
    """Makes calls through Layover, which adds the sign-in, keeps to the rate limit and writes the trace."""

    Error = ApiError

    def __init__(self, ask: Callable[[Message], Message]) -> None:
        self._ask = ask

    def call(self, method: str, path: str, body: Any = None, query: Optional[Message] = None, headers: Optional[Message] = None) -> Any:
        """Returns the reply's JSON, or None if it has none."""
        answer = self._ask({"call": {"method": method.upper(), "path": path, "body": body, "query": query, "headers": headers}})
        if answer["status"] >= 300:
            raise ApiError(answer["status"], answer["message"])
        return answer.get("reply")


class Hooks:
    def __init__(self, ask: Callable[[Message], Message]) -> None:
        self.api = Api(ask)
        self.scripts: Dict[str, Dict[str, Any]] = {}

    def run(self, request: Message) -> Message:
        path = request["script"]
        if path not in self.scripts:
            self.scripts[path] = execute(path, {}, "hook")
        function = self.scripts[path].get(request["function"])
        if not callable(function):
            raise NameError(f"the script has no function {request['function']}")
        try:
            return {"result": function(self.api, request["row"])}
        except ApiError as refusal:
            return {"refused": refusal.status}
