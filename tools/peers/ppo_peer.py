"""Times Stable-Baselines3's PPO on a NumPy port of the simulator. ppo.ts runs it, and passes the job as JSON."""

import json
import sys
import time

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3 import PPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor, create_mlp
from stable_baselines3.common.vec_env import VecEnv

STEPS = 20
VERIFY = 3
COSTS = np.array([5, 0.5, 2, 10])
INJECTION_RATES = np.array([0.1, 0.6, 0.3, 0])
COST_WEIGHT = 0.5


def entropy(probabilities):
    return -(probabilities * np.log(probabilities + 1e-300)).sum(-1)


class Simulator(VecEnv):
    """The printed preset with the paper's state. All environments step at once, as arrays."""

    render_mode = None

    def __init__(self, count, reward_scale):
        super().__init__(count, spaces.Box(-np.inf, np.inf, (66,), np.float32), spaces.Discrete(4))
        self.random = np.random.default_rng(1)
        self.reward_scale = reward_scale
        self.infos = [{} for _ in range(count)]
        self.episode_rewards = []

    def reset(self):
        self.complexity = self.random.uniform(0.1, 0.9, self.num_envs)
        self.encoding = (3 + np.log(self.complexity / (1 - self.complexity)))[:, None] / 8
        self.error = np.zeros(self.num_envs)
        self.total = np.zeros(self.num_envs)
        self.depth = 0
        return self.observe()

    def observe(self):
        draws = self.random.standard_normal((self.num_envs, 4, 10))
        logits = draws[:, :1] + (0.8 * self.complexity + 1.5 * self.error)[:, None, None] * draws[:, 1:]
        weights = np.exp(logits - logits.max(-1, keepdims=True))
        team = weights / weights.sum(-1, keepdims=True)
        divergence = entropy(team.mean(1)) - entropy(team).mean(1)
        features = np.empty((self.num_envs, 66), np.float32)
        features[:, :64] = self.encoding
        features[:, 64] = np.maximum(-5, 1 - 4 * divergence - self.error)
        features[:, 65] = self.depth / STEPS
        return features

    def step_async(self, actions):
        self.actions = actions

    def step_wait(self):
        luck, size = self.random.random((2, self.num_envs))
        injected = 0.3 * size * (luck < INJECTION_RATES[self.actions] * self.complexity)
        recovery = 1.2 / (1 + 2 * self.complexity)
        retries = np.clip(np.floor((self.error - 0.1) / recovery) + 1, 1, 3)
        recovered = np.maximum(0, self.error - retries * recovery)
        self.error = np.where(self.actions == VERIFY, recovered, (1 + 0.72 * self.complexity) * self.error + injected)
        rewards = np.exp(-self.error) - 0.1 * np.exp(np.minimum(0.5 * self.error, 5))
        rewards -= COST_WEIGHT * np.log(COSTS[self.actions])
        self.total += rewards
        self.depth += 1
        is_over = self.depth == STEPS
        if is_over:
            self.episode_rewards.append(self.total.mean())
        features = self.reset() if is_over else self.observe()
        return features, rewards * self.reward_scale, np.full(self.num_envs, is_over), self.infos

    def get_attr(self, attr_name, indices=None):
        return [getattr(self, attr_name)] * self.num_envs

    def env_is_wrapped(self, wrapper_class, indices=None):
        return [False] * self.num_envs

    def close(self):
        pass

    def set_attr(self, attr_name, value, indices=None):
        raise NotImplementedError

    def env_method(self, method_name, *args, **kwargs):
        raise NotImplementedError


class SharedLayers(BaseFeaturesExtractor):
    """Stable-Baselines3 shares layers between actor and critic only in the features extractor."""

    def __init__(self, space, sizes):
        super().__init__(space, sizes[-1])
        self.layers = torch.nn.Sequential(*create_mlp(space.shape[0], 0, sizes))

    def forward(self, features):
        return self.layers(features)


def train(settings, steps, threads):
    torch.set_num_threads(threads)
    env = Simulator(settings["envCount"], settings["rewardScale"])
    rate = settings["learningRate"]
    model = PPO(
        "MlpPolicy",
        env,
        learning_rate=(lambda remaining: rate * remaining) if settings["annealLearningRate"] else rate,
        n_steps=settings["stepsPerEnv"],
        batch_size=settings["minibatchSize"],
        n_epochs=settings["epochs"],
        gamma=settings["discount"],
        gae_lambda=settings["gaeLambda"],
        clip_range=settings["clipRange"],
        ent_coef=settings["entropyWeight"],
        vf_coef=settings["valueWeight"],
        max_grad_norm=settings["maxGradientNorm"],
        policy_kwargs={
            "net_arch": [],
            "features_extractor_class": SharedLayers,
            "features_extractor_kwargs": {"sizes": settings["hiddenSizes"]},
        },
        seed=1,
        device="cpu",
    )
    started, cpu_started = time.perf_counter(), time.process_time()
    model.learn(steps)
    return {
        "threads": threads,
        "steps": model.num_timesteps,
        "seconds": time.perf_counter() - started,
        "cpuSeconds": time.process_time() - cpu_started,
        "rewards": env.episode_rewards,
    }


job = json.loads(sys.argv[1])
torch.distributions.Distribution.set_default_validate_args(False)
train(job["hyperparameters"], 1, threads=1)
trials = [train(job["hyperparameters"], job["warmUpSteps"], threads) for threads in job["threadCounts"]]
fastest = min(trials, key=lambda trial: trial["seconds"])
print(json.dumps(train(job["hyperparameters"], job["totalSteps"], fastest["threads"])))
