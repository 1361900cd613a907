"""The eel and its spatial CTRNN in NumPy, batched over the population.

It shares no code with the product, so the tests use it as a second opinion too. The population
is the innermost axis, and gathering and scattering are matrix products, which is NumPy's best.
"""

import numpy as np

SECTION = [(0.175, 0.175), (-0.175, 0.175), (-0.175, -0.175), (0.175, -0.175)]
REST = np.array([(3.2 - 0.8 * layer, y, z) for layer in range(9) for y, z in SECTION])
# Corners of each face in order round it: front, front, back, back.
FACES = np.array(
    [
        [p + c, p + (c + 1) % 4, p + 4 + (c + 1) % 4, p + 4 + c]
        for p in range(0, 32, 4)
        for c in range(4)
    ]
)
SPRINGS = np.array(  # ends, stiffness, damping; the struts come first
    [(a, d, 25, 50) for a, _, _, d in FACES]
    + [(*ends, 500, 50) for a, b, c, d in FACES for ends in ((a, c), (b, d))]
    + [(p + a, p + b, 200, 10.5) for p in range(0, 36, 4) for b in range(4) for a in range(b)]
)
POINT = np.eye(36)
SPAN = POINT[SPRINGS[:, 1].astype(int)] - POINT[SPRINGS[:, 0].astype(int)]
REST_LENGTH = np.linalg.norm(SPAN @ REST, axis=1)


def dot(a, b):
    return np.einsum("aip,aip->ip", a, b)


class Shoal:
    """Positions and velocities have shape (3, points, eels)."""

    def __init__(self, count, dtype=np.float32, water=1.0, shared_strut="max"):
        self.position = np.repeat(REST.T[:, :, None], count, axis=2).astype(dtype)
        self.velocity = np.zeros_like(self.position)
        self.combine = np.maximum if shared_strut == "max" else np.add
        corners = POINT[FACES]
        self.span, self.mean = SPAN.astype(dtype), corners.mean(axis=1).astype(dtype)
        self.diagonals = [(corners[:, k + 2] - corners[:, k]).astype(dtype) for k in range(2)]
        self.from_springs = (-SPAN.T / 20).astype(dtype)
        self.from_faces = (-28 * water * corners.sum(axis=1).T / 20).astype(dtype)
        columns = SPRINGS[:, 2], SPRINGS[:, 3], REST_LENGTH
        self.stiffness, self.damping, self.rest = (c[:, None].astype(dtype) for c in columns)

    def step(self, actions):
        """`actions` has shape (eels, 32)."""
        motors = actions.T.clip(0, None).reshape(8, 4, -1)
        muscle = 25 * self.combine(motors, np.roll(motors, 1, axis=1)).reshape(32, -1)
        for _ in range(20):
            acceleration = self.from_springs @ self._pulls(muscle) + self.from_faces @ self._drags()
            self.velocity += 0.05 * acceleration
            self.position += 0.05 * self.velocity

    @property
    def centre(self):
        return self.position.mean(axis=1).T

    def _pulls(self, muscle):
        span = self.span @ self.position
        length = np.sqrt(dot(span, span))
        rate = dot(self.span @ self.velocity, span) / length
        tension = (self.stiffness * (length - self.rest) + self.damping * rate) / length
        tension[:32] += muscle
        span *= tension
        return span

    def _drags(self):
        (ax, ay, az), (bx, by, bz) = (diagonal @ self.position for diagonal in self.diagonals)
        normal = np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])
        normal /= np.sqrt(dot(normal, normal))
        flow = self.mean @ self.velocity
        speed = dot(flow, normal)
        across = normal * speed
        flow -= across
        return across * np.abs(speed) + flow * (0.0175 * np.sqrt(dot(flow, flow)))


def evaluate(wirings, steps=200):
    """How far each network swims its eel along x. Collapses are not looked for."""
    _, weights, threshold, time_constant, current, motors = map(
        np.array, zip(*wirings, strict=True)
    )
    shoal, potential = Shoal(len(wirings)), np.zeros_like(threshold)
    output = np.tanh(-threshold)
    for _ in range(steps):
        potential += (current + (output[:, None] @ weights)[:, 0] - potential) / time_constant
        output, current = np.tanh(potential - threshold), 0
        shoal.step(np.take_along_axis(output, motors, axis=1) * (motors >= 0))
    return shoal.centre[:, 0]
