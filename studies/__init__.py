"""Design, rating, analysis and reports. Data flows up the layers; imports point down."""
