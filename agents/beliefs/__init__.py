"""What a seat believes of the other hands, from all that it has seen."""
