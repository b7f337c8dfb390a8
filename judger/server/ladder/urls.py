"""Lists the addresses of divisions and comparisons."""

from django.urls import path

from judger.server.ladder import team_views
from judger.server.organiser import divisions

urlpatterns = [
    path("divisions/<id:pk>/choose", team_views.choose_division, name="choose-division"),
    path("teams/<id:pk>/comparisons/", team_views.comparisons, name="comparisons"),
    path("comparisons/new", team_views.compare, name="compare"),
    path("comparisons/stop", team_views.stop_comparison, name="stop-comparison"),
    path("organiser/divisions/", divisions.divisions, name="divisions"),
    path("organiser/divisions/<id:pk>/", divisions.division, name="division"),
    path("organiser/divisions/<id:pk>/remove", divisions.remove_division, name="remove-division"),
]
