"""Model clients. Nothing here knows about games."""

from llm_envs.llm.config import ModelConfig, Price, connect
from llm_envs.llm.function import ChatFunction, FunctionModel
from llm_envs.llm.model import CallId, Completion, Message, Model, ModelError, Request

__all__ = [
    "CallId",
    "ChatFunction",
    "Completion",
    "FunctionModel",
    "Message",
    "Model",
    "ModelConfig",
    "ModelError",
    "Price",
    "Request",
    "connect",
]
