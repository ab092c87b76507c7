"""Runs BARGAIN-A on the requests given as JSON, and prints which of them it put to the premium model."""
import json
import sys

from BARGAIN.models.AbstractModels import Oracle, Proxy
from BARGAIN.process.BARGAIN_A import BARGAIN_A

job = json.load(sys.stdin)
traffic = job["traffic"]


class CheapModel(Proxy):
    def proxy_func(self, record):
        return "cheap", 1 - traffic[int(record)]["risk"]


class PremiumModel(Oracle):
    def oracle_func(self, record, proxy_output):
        return traffic[int(record)]["loss"] <= 0, "premium"


settings = {"verbose": False, "max_workers": 1}
method = BARGAIN_A(
    CheapModel(**settings), PremiumModel(**settings), job["target"], job["delta"], verbose=False, seed=job["seed"]
)
outputs = method.process([str(index) for index in range(len(traffic))])
json.dump([output == "premium" for output in outputs], sys.stdout)
