"""The engine. It never imports Streamlit; docs/architecture.md gives the layers."""
