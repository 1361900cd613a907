"""Where each sense sits in an observation, and each command in an action."""

from exapt_envs.compiled import kernel

CYCLE_SECONDS = 0.01

# An observation starts with the senses of the whole creature. Directions are in the frame of
# its heading (forward, left, up), and lengths are in body sizes.
CLOCK = 0  # control cycles so far, times CLOCK_TICK
TIME_LEFT = 1  # as a share of the horizon
SETTLED = 2  # 1 once the measures have started to count
HEIGHT = 3  # of the centre of mass, above the ground beneath it
UP = 4  # 3 values: the world's up direction, in the root's axes
VELOCITY = 7  # 3 values: of the centre of mass
SPIN = 10  # 3 values: the root's angular velocity, in its own axes
OUTWARD = 13  # 2 values: the unit vector away from where the creature settled
DISTANCE = 15  # from there
SHORTFALL = 16  # how far that is below the record distance
RISE = 17  # of the centre of mass, above its lowest point so far
BEST_RISE = 18
GROUND = 19  # 8 values: the ground's height all around, relative to the ground beneath
SPHERES = 27  # how many there are, in tens
NEAREST_SPHERE = 28  # 3 values: its offset from the centre of mass
FALLING_SPHERE = 31  # 3 values: the offset of the newest one
CREATURE_SENSES = 34

CLOCK_TICK = 2.0**-12  # a power of two, so that a brain recovers the cycle exactly

# Then come each segment's senses, all in [-1, 1]. The first five are the thesis's.
CONTACT = 0  # 1 if it or a segment below it touches ground or sphere, or -1; 0 at the start
INCLINE = 1  # 2 values: tilt about its own z axis, and about its x axis
ANGLE = 3  # 2 values: its joint's angle about each axis; 0 for the root
ANGULAR_SPEED = 5  # 2 values
SEGMENT_SENSES = 7

# An action holds two commands for each of the two axes of each segment but the root.
TARGET, STRENGTH = range(2)
AXES = 2
AXIS_COMMANDS = 2


def observation_size(segments: int) -> int:
    return CREATURE_SENSES + SEGMENT_SENSES * segments


def action_size(segments: int) -> int:
    return AXES * AXIS_COMMANDS * (segments - 1)


@kernel
def senses_of(segment: int) -> int:
    """Where a segment's senses start; add CONTACT, INCLINE or ANGLE."""
    return CREATURE_SENSES + SEGMENT_SENSES * segment


@kernel
def commands_of(segment: int, axis: int) -> int:
    """Where the commands of a joint's axis start; add TARGET or STRENGTH."""
    return AXIS_COMMANDS * (AXES * (segment - 1) + axis)


@kernel
def seconds_elapsed(clock: float) -> float:
    """The time since the start, from the observation's CLOCK."""
    return clock / CLOCK_TICK * CYCLE_SECONDS
