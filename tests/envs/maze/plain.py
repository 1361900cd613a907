"""The maze's rules, written plainly and apart from the product."""

from collections import deque

COMPASS = [(-1, 0), (0, 1), (1, 0), (0, -1)]
DIRECTIONS = ["FORWARD", "RIGHT", "BACKWARD", "LEFT"]


class PlainMaze:
    def __init__(self, text, explore=False, blocking=False, horizon=None):
        rows = text.split()
        grid = {(r, c): symbol for r, row in enumerate(rows) for c, symbol in enumerate(row)}
        self.open = {place for place, symbol in grid.items() if symbol != "#"}
        self.place, self.finish = (next(p for p in grid if grid[p] == mark) for mark in "SE")
        self.area, self.explore, self.blocking = len(grid), explore, blocking
        self.horizon = horizon or 8 * self.area
        self.facing, self.steps, self.paint, self.visited = 0, 0, {}, {self.place}

    def cell(self, where):
        if where not in DIRECTIONS:
            return self.place
        down, right = COMPASS[(self.facing + DIRECTIONS.index(where)) % 4]
        return self.place[0] + down, self.place[1] + right

    def get(self, where):
        cell = self.cell(where)
        if cell in self.paint:
            return DIRECTIONS[(self.paint[cell] - self.facing) % 4]
        return "BLANK" if cell in self.open else "WALL"

    def act(self, name):
        """Take one act, and say whether the episode is over."""
        verb, _, where = name.partition("_")
        self.steps += 1
        if verb == "MOVE" and self.get(where) != "WALL":
            if self.get(where) == "BLANK" or not self.blocking:
                self.place = self.cell(where)
                self.visited.add(self.place)
        elif verb == "FACE":
            self.facing = (self.facing + DIRECTIONS.index(where)) % 4
        elif verb == "PAINT":
            self.paint[self.place] = (self.facing + DIRECTIONS.index(where)) % 4
        elif verb == "ERASE":
            self.paint.pop(self.place, None)
        arrived = self.place == self.finish and not self.explore
        return arrived or verb == "STOP" or self.steps == self.horizon

    def neighbours(self, place):
        return self.open & {(place[0] + down, place[1] + right) for down, right in COMPASS}

    def distances(self):
        found, queue = {self.finish: 0}, deque([self.finish])
        while queue:
            place = queue.popleft()
            for beside in self.neighbours(place) - found.keys():
                found[beside] = found[place] + 1
                queue.append(beside)
        return found

    def info(self):
        solved = self.finish in self.visited
        distance = 0 if solved else self.distances()[self.place]
        fitness = self.area * len(self.visited) if self.explore else self.area / (distance + 1)
        return {
            "fitness": fitness,
            "solved": solved,
            "distance": distance,
            "visited": len(self.visited),
            "row": self.place[0],
            "column": self.place[1],
        }

    def cycles(self):
        """How many independent ways round there are."""
        links = sum(len(self.neighbours(place)) for place in self.open) // 2
        return links - len(self.open) + 1
