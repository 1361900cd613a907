"""Search methods: each proposes agents and is told their results."""
